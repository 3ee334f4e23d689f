// The copies that other kernels are built from.
#pragma once

#include <span>

#include "core/kernels/array/array.h"

namespace traceglass::kernels {

/// `array` with `before[i]` and `after[i]` copies of `value` around each of its last dimensions, as
/// a new contiguous array. A negative count cuts elements off.
Array pad(const Array& array, const Dims& before, const Dims& after, const Array& value);

/// A copy with the order of the elements reversed along `dims`.
Array flip(const Array& array, const Dims& dims);

/// A Bool matrix that is true up to and including the given diagonal.
Array lower_triangle(Index rows, Index columns, Index diagonal);

}  // namespace traceglass::kernels
