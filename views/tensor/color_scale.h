// The colours that stand for a tensor's elements.
#pragma once

#include <QColor>

#include "core/tensor/statistics.h"

namespace traceglass {

/// Negative and positive numbers each deepen in a hue of their own, from zero or from the end of
/// the range nearest to it. The scale ends three deviations from the mean, lest outliers wash it
/// out.
class ColorScale {
public:
    ColorScale() = default;
    explicit ColorScale(const Statistics& statistics);

    /// How much `value` stands out: NaN most, then infinities, then the far from neutral.
    double salience(double value) const;

    /// In the present theme. `strength` below 1 gives a tint that text can be read on.
    QColor color(double value, double strength = 1) const;

private:
    double neutral_ = 0;
    double reach_ = 0;
};

}  // namespace traceglass
