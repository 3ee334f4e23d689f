// Applying a function to each element, a converted block at a time.
#pragma once

#include <initializer_list>
#include <type_traits>
#include <utility>

#include "core/kernels/array/iterator.h"
#include "core/kernels/simd/routines.h"

namespace traceglass::kernels {

/// One function of elements, compiled for each compute type on which it is defined.
struct Formula {
    simd::BlockLoop on_float = nullptr;
    simd::BlockLoop on_double = nullptr;
    simd::BlockLoop on_long = nullptr;
    simd::BlockLoop on_bool = nullptr;  ///< Without it, Bool is computed as Long.
    Index cost = 1;                     ///< Per element, in simple operations.

    /// This formula, with `other` for the types that it lacks.
    Formula operator|(const Formula& other) const;
};

namespace detail {

template <typename T, std::size_t>
using Repeat = T;

template <typename T, typename Function, std::size_t... Inputs>
[[gnu::always_inline]] inline void loop(void* output, const void* const* inputs, Index count) {
    T* const result = static_cast<T*>(output);
    const T* const blocks[] = {static_cast<const T*>(inputs[Inputs])...};
#pragma GCC ivdep
    for (Index i = 0; i < count; ++i) {
        result[i] = static_cast<T>(Function{}(blocks[Inputs][i]...));
    }
}

template <typename T, typename Function, std::size_t... Inputs>
TRACEGLASS_AVX2 void avx2_loop(void* output, const void* const* inputs, Index count) {
    loop<T, Function, Inputs...>(output, inputs, count);
}

// Counts the function's parameters. Double is too rare to be worth a second loop.
template <typename T, typename Function, std::size_t... Inputs>
simd::BlockLoop block_loop() {
    if constexpr (std::is_invocable_v<Function, Repeat<T, Inputs>...>) {
        if constexpr (!std::is_same_v<T, double>) {
            if (simd::has_avx2()) {
                return avx2_loop<T, Function, Inputs...>;
            }
        }
        return loop<T, Function, Inputs...>;
    } else {
        static_assert(sizeof...(Inputs) + 1 < kMostLoopArrays);
        return block_loop<T, Function, Inputs..., sizeof...(Inputs)>();
    }
}

}  // namespace detail

/// Each makes a formula of a lambda without captures.
template <typename Function>
Formula on_floats(Function /*function*/) {
    return {detail::block_loop<float, Function>(), detail::block_loop<double, Function>()};
}

template <typename Function>
Formula on_integers(Function /*function*/) {
    return {.on_long = detail::block_loop<Index, Function>()};
}

template <typename Function>
Formula on_numbers(Function function) {
    return on_floats(function) | on_integers(function);
}

/// Its arguments are bytes, of which any but 0 is true.
template <typename Function>
Formula on_truths(Function /*function*/) {
    return {.on_bool = detail::block_loop<std::uint8_t, Function>()};
}

/// A formula whose Float loop is one of the vector routines.
template <typename Function>
Formula vectorized(simd::BlockLoop on_float, Function /*on_double*/) {
    return {on_float, detail::block_loop<double, Function>(), nullptr, nullptr, 4};
}

/// Computes in the compute type of `dtype`. The inputs must broadcast to `result`, and may be that
/// same array but not overlap it otherwise. Throws if the formula is not defined for `dtype`.
void map_into(const Array& result, ScalarType dtype, const Formula& formula, ArrayRefs inputs);

/// The sizes that all of `inputs` broadcast to.
Dims broadcast(ArrayRefs inputs);

/// A new array of `dtype`.
Array map(ScalarType dtype, const Formula& formula, std::initializer_list<Array> inputs);

/// Arithmetic within kernels, in the dtype of the first operand.
Array operator+(const Array& first, const Array& second);
Array operator-(const Array& first, const Array& second);
Array operator*(const Array& first, const Array& second);
Array operator/(const Array& first, const Array& second);

/// `chosen` where `condition` is not zero and else `otherwise`, in the dtype of `chosen`.
Array where(const Array& condition, const Array& chosen, const Array& otherwise);

/// The array in its compute type.
Array widened(const Array& array);

}  // namespace traceglass::kernels
