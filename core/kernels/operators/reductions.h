// The reductions that other kernels are built from.
#pragma once

#include "core/kernels/array/array.h"

namespace traceglass::kernels {

/// Every dimension of `array`.
Dims all_dims(const Array& array);

/// Each gives its result in the compute type. No dimensions means none.
Array sum(const Array& array, const Dims& dims, bool keepdim = true);
Array mean(const Array& array, const Dims& dims, bool keepdim = true);

/// The sum of all elements.
Array sum(const Array& array);

/// A mean and the sum of the squared deviations from it.
struct Moments {
    double mean;
    double squares;
};

Moments moments(const float* values, Index count);
Moments moments(const double* values, Index count);

}  // namespace traceglass::kernels
