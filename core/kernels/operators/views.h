// The views that other kernels write through.
#pragma once

#include "core/kernels/dispatch/arguments.h"

namespace traceglass::kernels {

/// The part of `array` that the arguments `dim`, `start`, `end` and `step` describe.
Array slice(const Array& array, const Arguments& args);

/// Windows of `size` elements, `step` apart along `dim`, with their elements in a new last
/// dimension.
Array unfold(const Array& array, Index dim, Index size, Index step);

}  // namespace traceglass::kernels
