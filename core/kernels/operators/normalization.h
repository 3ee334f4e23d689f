// The normalization that the fused transformer layer is built from.
#pragma once

#include <optional>

#include "core/kernels/array/array.h"

namespace traceglass::kernels {

/// All in the compute type. The statistics have size 1 in the normalized dimensions.
struct Normalized {
    Array output;
    Array mean;
    Array inverse_deviation;
};

/// Normalizes over the last dimensions, which have the sizes `shape`.
Normalized layer_norm(const Array& input, const Dims& shape, const std::optional<Array>& weight,
                      const std::optional<Array>& bias, double eps);

}  // namespace traceglass::kernels
