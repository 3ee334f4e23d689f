#include "tests/views/sample_traces.h"

#include <limits>

#include "core/engine/engine.h"

namespace traceglass::samples {
namespace {

double leak(const Tensor& x) {
    const double leaked = item(sum(x));
    return leaked;
}

}  // namespace

void recordNested(const std::filesystem::path& path, ValuesLevel values) {
    const Tensor x = tensor({{1.F, 2.F}, {3.F, 4.F}});
    Recording recording(path, {.values = values});
    Tensor h = recording.input(x, "x") + 1;
    {
        const NamedScope net("net", "Net");
        {
            const NamedScope first("first", "Block");
            h = h * 2;
            const NamedScope inner("inner", "Activation");
            h = relu(h) + 10;
        }
        {
            const NamedScope second("second", "Block");
            h = h * 3 + 5;
        }
        h = h - 1;
    }
    recording.output(h * 0.5, "y");
}

void recordShapeError(const std::filesystem::path& path) {
    const Tensor x = tensor({{1.F, 2.F, 3.F}, {4.F, 5.F, 6.F}});
    const Tensor weight = ones({4, 5});
    try {
        Recording recording(path);
        recording.parameter(weight, "weight");
        const NamedScope net("net", "Net");
        const Tensor doubled = recording.input(x, "x") * 2;
        const NamedScope block("block", "Block");
        const Tensor hidden = doubled + 1;
        const NamedScope mlp("mlp", "Mlp");
        mm(hidden, weight);
    } catch (const Error&) {
        return;
    }
    throw Error("a 2×3 matrix was multiplied by a 4×5 one");
}

void recordDistantCause(const std::filesystem::path& path) {
    const Tensor x = tensor({1.F, 2.F});
    Recording recording(path);
    const double total = leak(recording.input(x, "x"));
    recording.output(full({2}, total), "y");
}

void recordAssorted(const std::filesystem::path& path) {
    using Limits = std::numeric_limits<float>;
    const Tensor grid = view(arange(120, ScalarType::Float), {2, 3, 4, 5});
    const std::pair<const char*, Tensor> inputs[] = {
        {"scalar", tensor(2.5F)},
        {"empty", zeros({0, 3})},
        {"grid", grid},
        {"odd", tensor({1.F, Limits::quiet_NaN(), -Limits::infinity(), 4.F})},
        {"<b>large</b>", tensor<std::int64_t>({9007199254740993, 7})},
    };
    Recording recording(path);
    for (const auto& [name, input] : inputs) {
        recording.input(input, name);
    }
    recording.output(grid + 1, "y");
}

void recordNan(const std::filesystem::path& path) {
    const Tensor x = view(tensor({3.F, 3.F, 3.F, 3.F, 3.F, 0.F, 3.F, 3.F}), {2, 2, 2});
    Recording recording(path);
    recording.output(log(recording.input(x, "x") - 1) + 1, "y");
}

void recordLong(const std::filesystem::path& path, int steps) {
    const Tensor x = tensor({1.F, 2.F});
    Recording recording(path, {.values = ValuesLevel::None});
    Tensor h = recording.input(x, "x") + 1;
    {
        const NamedScope loop("loop");
        for (int step = 2; step < steps; ++step) {
            h = h + 1;
        }
    }
    recording.output(h + 1, "y");
}

}  // namespace traceglass::samples
