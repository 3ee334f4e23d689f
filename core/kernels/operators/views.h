// The views that other kernels write through.
#pragma once

#include "core/kernels/dispatch/arguments.h"

namespace traceglass::kernels {

/// The part of `array` that the arguments `dim`, `start`, `end` and `step` describe.
Array slice(const Array& array, const Arguments& args);

/// The window on the storage of `array` that the arguments `size`, `stride` and `storage_offset`
/// describe.
Array as_strided(const Array& array, const Arguments& args);

}  // namespace traceglass::kernels
