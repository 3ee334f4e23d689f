// The softmax that attention is built from.
#pragma once

#include "core/kernels/array/array.h"

namespace traceglass::kernels {

enum class Softmax : std::uint8_t {
    Plain,
    Safe,  ///< A line of nothing but -inf gives zeros instead of NaN.
    Log,
};

/// Returns the logarithm of the sum of the exponentials. `result` may be `values`, except for
/// `Log`.
template <typename T>
T softmax_line(T* result, const T* values, Index count, Softmax kind);

/// In the compute type.
Array softmax(const Array& array, Index dim, Softmax kind);

}  // namespace traceglass::kernels
