// Recording a run of the engine into a trace file.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "core/analysis/analysis.h"
#include "core/engine/results.h"
#include "core/tensor/tensor.h"
#include "core/trace/trace.h"

namespace traceglass {

namespace engine {
class Session;
}

struct RecordingOptions {
    std::string title;  ///< What was recorded. The default is the name of the file.
    ValuesLevel values = ValuesLevel::All;
    /// Makes finishing throw the report's text if an output does not depend on the inputs.
    bool strict = false;
};

/// What was found in a recording.
struct Report {
    Analysis analysis;
    std::string text;  ///< What `traceglass check` prints.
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

    /// Names each tensor in nested tuples, ranges and maps as an output, by its place: `out[1]`.
    void outputs(const auto& result, const std::string& name = "out") {
        engine::for_each_tensor(result, name, [&](const Tensor& tensor, const std::string& path) {
            output(tensor, path);
        });
    }

    /// Stops recording and closes the file, once. Throws if the trace could not be written, and for
    /// a finding only if the recording is strict.
    void finish();

    /// Finishes, and analyses the trace.
    Report check();

    const std::filesystem::path& path() const { return path_; }

private:
    Tensor bind(Role role, const Tensor& tensor, const std::string& name);

    std::filesystem::path path_;
    bool strict_;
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
