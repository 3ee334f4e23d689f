// The padding that convolution is built from.
#pragma once

#include "core/kernels/array/array.h"

namespace traceglass::kernels {

/// `array` with `before[i]` and `after[i]` copies of `value` around each of its last dimensions, as
/// a new contiguous array. A negative count cuts elements off.
Array pad(const Array& array, const Dims& before, const Dims& after, const Array& value);

}  // namespace traceglass::kernels
