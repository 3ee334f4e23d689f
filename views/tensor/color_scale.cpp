#include "views/tensor/color_scale.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "views/theme/theme.h"

namespace traceglass {

ColorScale::ColorScale(const Statistics& statistics) {
    if (std::isnan(statistics.min)) {
        return;
    }
    const double spread = 3 * statistics.deviation;
    const double low = std::fmax(statistics.min, statistics.mean - spread);
    const double high = std::fmax(low, std::fmin(statistics.max, statistics.mean + spread));
    neutral_ = low < high ? std::clamp(0.0, low, high) : 0;
    reach_ = std::max(high - neutral_, neutral_ - low);
}

double ColorScale::salience(double value) const {
    if (std::isnan(value)) {
        return std::numeric_limits<double>::infinity();
    }
    return std::min(std::abs(value - neutral_), std::numeric_limits<double>::max());
}

QColor ColorScale::color(double value, double strength) const {
    const Colors& colors = theme().colors();
    if (!std::isfinite(value)) {
        return blend(colors.surface, std::isnan(value) ? colors.nan : colors.infinity, strength);
    }
    const double depth = reach_ > 0 ? std::min(std::abs(value - neutral_) / reach_, 1.0) : 0;
    const QColor& hue = value < neutral_ ? colors.negative : colors.positive;
    return blend(colors.surface, blend(colors.sunken, hue, depth), strength);
}

}  // namespace traceglass
