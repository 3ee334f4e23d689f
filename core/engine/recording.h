// Recording a run of the engine into a trace file.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "core/tensor/tensor.h"
#include "core/trace/trace.h"

namespace traceglass {

namespace engine {
class Session;
}

struct RecordingOptions {
    std::string title;  ///< What was recorded. The default is the name of the file.
    ValuesLevel values = ValuesLevel::All;
};

/// Records every step that its thread takes while it lives, with tensors and backtraces. If an
/// exception ends its life, or the program's, the trace ends in the failing step.
class Recording {
public:
    /// Replaces an earlier trace at `path`. Throws for any other file, and if the thread is
    /// recording already.
    explicit Recording(const std::filesystem::path& path, RecordingOptions options = {});

    /// Calls `finish`, and throws as that does, unless another exception is under way.
    ~Recording() noexcept(false);

    Recording(const Recording&) = delete;
    Recording& operator=(const Recording&) = delete;

    /// Each names a tensor as it is now, and returns it.
    Tensor input(const Tensor& tensor, const std::string& name);
    Tensor parameter(const Tensor& tensor, const std::string& name);
    Tensor buffer(const Tensor& tensor, const std::string& name);
    Tensor output(const Tensor& tensor, const std::string& name);

    /// Names each of a range of (name, tensor) pairs, such as a map, as a parameter.
    void parameters(const auto& named_tensors) {
        for (const auto& [name, tensor] : named_tensors) {
            parameter(tensor, name);
        }
    }

    /// Stops recording and closes the file, once. Throws if the trace could not be written.
    void finish();

    const std::filesystem::path& path() const { return path_; }

private:
    Tensor bind(Role role, const Tensor& tensor, const std::string& name);

    std::filesystem::path path_;
    std::unique_ptr<engine::Session> session_;
};

/// Gives a name to the steps that are taken while it lives, as a module does in PyTorch. Within the
/// scope `encoder`, the name `mlp` makes the path `encoder.mlp`.
class NamedScope {
public:
    explicit NamedScope(const std::string& name, const std::string& type = {});
    ~NamedScope();

    NamedScope(const NamedScope&) = delete;
    NamedScope& operator=(const NamedScope&) = delete;

private:
    const NamedScope* parent_;
    std::string path_;
};

}  // namespace traceglass
