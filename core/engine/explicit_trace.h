// Turning a function into a trace without running it, and calling that trace.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/engine/results.h"
#include "core/tensor/tensor.h"
#include "core/trace/trace.h"

namespace traceglass {

namespace engine {
class Program;
}

/// A trace with its constants, which can be called like a function. It never changes, and copies
/// are cheap.
class ExplicitTrace {
public:
    explicit ExplicitTrace(engine::Program program);

    /// Reads what `save` wrote. Throws for a trace with parameters, escapes or a failure.
    static ExplicitTrace open(const std::filesystem::path& path);

    /// Writes a trace file, which the window and the command line open like any other. It replaces
    /// an earlier trace, and throws for any other file.
    void save(const std::filesystem::path& path) const;

    /// Its outputs for these inputs, which it leaves unchanged. Throws if their number, dtypes or
    /// sizes are not those of its placeholders. If steps are being deferred, it defers its own when
    /// an input is lazy or a step is random, and otherwise runs them.
    std::vector<Tensor> operator()(const std::vector<Tensor>& inputs) const;

    template <std::same_as<Tensor>... Inputs>
    std::vector<Tensor> operator()(const Inputs&... inputs) const {
        return (*this)(std::vector<Tensor>{inputs...});
    }

    const Trace& trace() const;

    /// Its placeholders, which are its first values.
    const std::vector<ValueId>& inputs() const;
    const std::vector<ValueId>& outputs() const;

    /// The number of its placeholders, constants and operators.
    std::int64_t node_count() const;

    const engine::Program& program() const { return *program_; }

private:
    std::shared_ptr<const engine::Program> program_;
};

/// Its steps as `traceglass dump` lists them, then the contents of its constants.
std::ostream& operator<<(std::ostream& out, const ExplicitTrace& trace);

/// The type of a placeholder: `{ScalarType::Float, {2, 3}, "x"}`. Without a name it is `args[0]`.
struct InputType {
    ScalarType dtype = ScalarType::Float;
    Dims sizes;
    std::string name;
};

namespace engine {

/// The tensors that a function returned, and their paths.
struct Returned {
    std::vector<Tensor> tensors;
    std::vector<std::string> paths;

    template <typename Result>
    explicit Returned(const Result& result) {
        for_each_tensor(result, "out", [&](const Tensor& tensor, const std::string& path) {
            tensors.push_back(tensor);
            paths.push_back(path);
        });
    }
};

ExplicitTrace extract(std::span<const InputType> types,
                      const std::function<Returned(const std::vector<Tensor>&)>& function);

}  // namespace engine

/// Runs `function` on one placeholder for each of `types`, computes nothing, and keeps the steps
/// that its result needs. That is a tensor, or nested tuples, ranges and maps of tensors. Captured
/// tensors become constants, and are not changed.
template <typename Function, std::size_t Count>
ExplicitTrace extract_trace(const Function& function, const InputType (&types)[Count]) {
    return engine::extract(types, [&](const std::vector<Tensor>& placeholders) {
        return [&]<std::size_t... Place>(std::index_sequence<Place...>) {
            return engine::Returned(function(placeholders[Place]...));
        }(std::make_index_sequence<Count>());
    });
}

/// The same for a function without inputs.
template <typename Function>
ExplicitTrace extract_trace(const Function& function) {
    return engine::extract(
        {}, [&](const std::vector<Tensor>&) { return engine::Returned(function()); });
}

}  // namespace traceglass
