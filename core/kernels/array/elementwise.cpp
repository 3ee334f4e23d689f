#include "core/kernels/array/elementwise.h"

#include <algorithm>

#include "core/kernels/array/shapes.h"

namespace traceglass::kernels {
namespace {

constexpr Index kBlockBytes = 2048;

simd::BlockLoop loop_for(const Formula& formula, ScalarType type) {
    switch (type) {
    case ScalarType::Float:
        return formula.on_float;
    case ScalarType::Double:
        return formula.on_double;
    case ScalarType::Bool:
        return formula.on_bool;
    default:
        return formula.on_long;
    }
}

void map_run(const Run& run, std::size_t arrays, Index length, ScalarType type,
             simd::BlockLoop loop) {
    const Index width = element_size(type);
    const auto is_ready = [&](const Strided& stretch) {
        return stretch.dtype == type && (stretch.stride == width || length == 1);
    };
    const bool all_ready = std::all_of(run.begin(), run.begin() + arrays, is_ready);
    const Index block = all_ready ? length : kBlockBytes / width;
    alignas(64) std::byte buffers[kMostLoopArrays][kBlockBytes];
    std::array<void*, kMostLoopArrays> blocks{};
    for (Index start = 0; start < length; start += block) {
        const Index count = std::min(block, length - start);
        const auto rest = [&](std::size_t i) {
            return Strided{run[i].data + start * run[i].stride, run[i].dtype, run[i].stride};
        };
        for (std::size_t i = 0; i < arrays; ++i) {
            blocks[i] = is_ready(run[i]) ? rest(i).data : buffers[i];
            if (i > 0 && !is_ready(run[i]) && (start == 0 || run[i].stride != 0)) {
                convert({buffers[i], type, width}, rest(i), count);
            }
        }
        loop(blocks[0], &blocks[1], count);
        if (!is_ready(run[0])) {
            convert(rest(0), {buffers[0], type, width}, count);
        }
    }
}

}  // namespace

Formula Formula::operator|(const Formula& other) const {
    return {on_float ? on_float : other.on_float, on_double ? on_double : other.on_double,
            on_long ? on_long : other.on_long, on_bool ? on_bool : other.on_bool,
            std::max(cost, other.cost)};
}

void map_into(const Array& result, ScalarType dtype, const Formula& formula, ArrayRefs inputs) {
    const ScalarType type =
        dtype == ScalarType::Bool && formula.on_bool ? dtype : compute_type(dtype);
    const simd::BlockLoop loop = loop_for(formula, type);
    require(loop != nullptr, "it is not defined for the dtype {}", scalar_name(dtype));
    std::array<const Array*, kMostLoopArrays> arrays{&result};
    std::ranges::copy(inputs, arrays.begin() + 1);
    const std::size_t count = inputs.size() + 1;
    for_each_run(
        {arrays.data(), count},
        [&](const Run& run, Index length) { map_run(run, count, length, type, loop); }, Order::Any,
        formula.cost);
}

Dims broadcast(ArrayRefs inputs) {
    Dims sizes = inputs.front()->sizes;
    for (const Array* input : inputs.subspan(1)) {
        if (input->rank() > 0 && input->sizes != sizes) {
            sizes = broadcast(sizes, input->sizes);
        }
    }
    return sizes;
}

Array map(ScalarType dtype, const Formula& formula, std::initializer_list<Array> inputs) {
    std::array<const Array*, kMostLoopArrays> addresses{};
    std::ranges::transform(inputs, addresses.begin(), [](const Array& input) { return &input; });
    const ArrayRefs refs(addresses.data(), inputs.size());
    Array result = allocate(window_like(dtype, broadcast(refs), refs));
    map_into(result, dtype, formula, refs);
    return result;
}

Array operator+(const Array& first, const Array& second) {
    return map(first.dtype, on_numbers(std::plus()), {first, second});
}

Array operator-(const Array& first, const Array& second) {
    return map(first.dtype, on_numbers(std::minus()), {first, second});
}

Array operator*(const Array& first, const Array& second) {
    return map(first.dtype, on_numbers(std::multiplies()), {first, second});
}

Array operator/(const Array& first, const Array& second) {
    return map(first.dtype, on_floats(std::divides()), {first, second});
}

Array where(const Array& condition, const Array& chosen, const Array& otherwise) {
    return map(chosen.dtype,
               on_numbers([](auto test, auto a, auto b) { return test != 0 ? a : b; }),
               {condition, chosen, otherwise});
}

Array widened(const Array& array) {
    return array.to(compute_type(array.dtype));
}

}  // namespace traceglass::kernels
