// Summaries of a tensor's elements. Complex elements count by their magnitude.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "core/tensor/tensor.h"

namespace traceglass {

/// `min`, `max`, `mean` and `deviation` cover the finite elements, and are NaN if there are none.
struct Statistics {
    std::int64_t count = 0;
    std::int64_t zeros = 0;
    std::int64_t nans = 0;
    std::int64_t infinities = 0;
    double min = std::numeric_limits<double>::quiet_NaN();
    double max = std::numeric_limits<double>::quiet_NaN();
    double mean = std::numeric_limits<double>::quiet_NaN();
    double deviation = std::numeric_limits<double>::quiet_NaN();  ///< Of the population.
};

Statistics statistics(const Tensor& tensor);

/// How many elements fall in each of `bins` equal parts of the closed range from `low` to `high`.
/// If the range is one point, they count in the middle bin.
std::vector<std::int64_t> histogram(const Tensor& tensor, double low, double high, int bins);

}  // namespace traceglass
