// What the factories share with the random operators.
#pragma once

#include "core/kernels/dispatch/arguments.h"

namespace traceglass::kernels {

/// Room for a factory's result. Its sizes are the argument `size`, or else those of `self`. Its
/// dtype is the argument `dtype`, or else that of the destination, or of `self`, or `fallback`.
Array blank(const Arguments& args, ScalarType fallback = ScalarType::Float);

}  // namespace traceglass::kernels
