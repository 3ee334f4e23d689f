// The mask that `tril` and causal attention share.
#pragma once

#include "core/kernels/array/array.h"

namespace traceglass::kernels {

/// A Bool matrix that is true up to and including the given diagonal.
Array lower_triangle(Index rows, Index columns, Index diagonal);

}  // namespace traceglass::kernels
