// Linear maps that act on one spatial dimension at a time, as averaging and interpolation do.
#pragma once

#include <vector>

#include "core/kernels/array/array.h"

namespace traceglass::kernels {

/// A table of taps for a longer dimension would take gigabytes.
inline constexpr Index kLongestResampled = Index{1} << 24;

struct Tap {
    Index position;
    double weight;
};

/// For each output along a dimension, the inputs of which it is a weighted sum.
using Taps = std::vector<std::vector<Tap>>;

/// Applies one entry of `taps` to each of the last dimensions. The result has the dtype and the
/// memory format of `array`.
Array resample(const Array& array, const std::vector<Taps>& taps);

/// The gradient of `resample` for an array of `sizes`.
Array resample_backward(const Array& gradient, const std::vector<Taps>& taps, const Dims& sizes);

}  // namespace traceglass::kernels
