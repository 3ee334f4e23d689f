#include "tests/core/kernels/calls.h"

#include <algorithm>
#include <cmath>

#include "core/tensor/elements.h"
#include "core/tensor/error.h"

namespace traceglass::test {
namespace {

std::vector<const Window*> windows_of(const std::vector<Tensor>& tensors) {
    std::vector<const Window*> windows(tensors.size());
    std::ranges::transform(tensors, windows.begin(), [](const Tensor& t) { return &t.window(); });
    return windows;
}

}  // namespace

Tensor tensor(const Dims& sizes, const Numbers& values, ScalarType dtype) {
    const Tensor doubles = Tensor::allocate(ScalarType::Double, sizes);
    if (doubles.numel() != std::ssize(values)) {
        throw Error("{} values do not fill {}", values.size(), shape_text(sizes));
    }
    std::ranges::copy(values, reinterpret_cast<double*>(doubles.bytes()));
    Tensor result = Tensor::allocate(dtype, sizes);
    kernels::copy(result, doubles);
    return result;
}

Numbers numbers(const Tensor& tensor) {
    Numbers values;
    for_each_block(tensor, [&](std::span<const double> block) {
        values.insert(values.end(), block.begin(), block.end());
    });
    return values;
}

bool near(const Tensor& tensor, const Numbers& expected, double tolerance) {
    return std::ranges::equal(numbers(tensor), expected, [=](double found, double wanted) {
        return found == wanted || (std::isnan(found) && std::isnan(wanted)) ||
               std::abs(found - wanted) <= tolerance;
    });
}

Literal list(const Dims& values) {
    return LiteralList(values.begin(), values.end());
}

Invocation::Invocation(const std::string& name, const std::vector<Named>& arguments)
    : call{.op = "aten::" + name} {
    const auto slot_for = [&](const Tensor& operand) {
        operands.push_back(operand);
        return Literal(Slot{static_cast<std::int32_t>(operands.size() - 1)});
    };
    for (const Named& argument : arguments) {
        Literal value;
        if (const auto* one = std::get_if<Tensor>(&argument.value)) {
            value = slot_for(*one);
        } else if (const auto* several = std::get_if<std::vector<Tensor>>(&argument.value)) {
            LiteralList slots(several->size());
            std::ranges::transform(*several, slots.begin(), slot_for);
            value = slots;
        } else {
            value = std::get<Literal>(argument.value);
        }
        call.arguments.push_back({argument.name, value});
    }
}

bool Invocation::supported() const {
    return kernels::supports(call, windows_of(operands));
}

std::vector<Window> Invocation::infer() const {
    return kernels::infer(call, windows_of(operands));
}

kernels::Results Invocation::run() const {
    return kernels::run(call, operands);
}

std::string Invocation::error() const {
    try {
        run();
    } catch (const Error& error) {
        return error.what();
    }
    return {};
}

Tensor run(const std::string& name, const std::vector<Named>& arguments) {
    return Invocation(name, arguments).run().tensors.at(0);
}

}  // namespace traceglass::test
