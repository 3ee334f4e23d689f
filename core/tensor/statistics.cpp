#include "core/tensor/statistics.h"

#include <algorithm>
#include <cmath>

#include "core/tensor/elements.h"

namespace traceglass {
namespace {

/// The count, mean and summed squared distance from the mean of some finite numbers. The extended
/// range holds the square of any double.
struct Moments {
    long double count = 0;
    long double mean = 0;
    long double squares = 0;

    void merge(const Moments& other) {
        const long double total = count + other.count;
        const long double gap = other.mean - mean;
        squares += other.squares + gap * gap * count * other.count / total;
        mean += gap * other.count / total;
        count = total;
    }
};

template <typename Real>
Moments moments_of(std::span<const double> numbers) {
    Real sum = 0;
    for (const double number : numbers) {
        sum += number;
    }
    const Real mean = sum / numbers.size();
    Real squares = 0;
    for (const double number : numbers) {
        squares += (number - mean) * (number - mean);
    }
    return {static_cast<long double>(numbers.size()), mean, squares};
}

}  // namespace

Statistics statistics(const Tensor& tensor) {
    Statistics result{.count = tensor.numel()};
    Moments moments;
    double low = std::numeric_limits<double>::infinity();
    double high = -low;
    std::vector<double> finite;
    const bool is_wide = element_size(tensor.dtype()) >= 8;
    for_each_block(tensor, [&](std::span<const double> block) {
        finite.clear();
        for (const double number : block) {
            if (std::isfinite(number)) {
                finite.push_back(number);
                low = std::min(low, number);
                high = std::max(high, number);
                result.zeros += number == 0 ? 1 : 0;
            } else {
                ++(std::isnan(number) ? result.nans : result.infinities);
            }
        }
        if (!finite.empty()) {
            moments.merge(is_wide ? moments_of<long double>(finite) : moments_of<double>(finite));
        }
    });
    if (moments.count > 0) {
        result.min = low;
        result.max = high;
        result.mean = static_cast<double>(moments.mean);
        result.deviation = static_cast<double>(std::sqrt(moments.squares / moments.count));
    }
    return result;
}

std::vector<std::int64_t> histogram(const Tensor& tensor, double low, double high, int bins) {
    std::vector<std::int64_t> counts(bins);
    // Halves, so that the width of the widest range of doubles is finite.
    const double width = high / 2 - low / 2;
    for_each_block(tensor, [&](std::span<const double> block) {
        for (const double number : block) {
            if (low <= number && number <= high && std::isfinite(number)) {
                const double fraction = width > 0 ? (number / 2 - low / 2) / width : 0.5;
                ++counts[std::clamp(static_cast<int>(fraction * bins), 0, bins - 1)];
            }
        }
    });
    return counts;
}

}  // namespace traceglass
