// What the factories share with the random operators and the copies.
#pragma once

#include "core/kernels/dispatch/arguments.h"

namespace traceglass::kernels {

/// Room for a factory's result. Its sizes are the argument `size`, or else those of `self`. Its
/// dtype is the argument `dtype`, or else that of the destination, or of `self`, or `fallback`.
Array blank(const Arguments& args, ScalarType fallback = ScalarType::Float);

/// Returns `result` with `value` in every element. Throws for a number that does not fit.
Array filled(const Array& result, const Array& value);

}  // namespace traceglass::kernels
