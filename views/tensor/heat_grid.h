// A matrix shrunk to the size of a picture.
#pragma once

#include <QSize>
#include <vector>

#include "core/tensor/tensor.h"
#include "views/tensor/color_scale.h"

namespace traceglass {

/// Where several elements share a cell, the one that stands out most is kept, so that a single NaN
/// or infinity is seen at any size.
struct HeatGrid {
    /// `plane` has two dimensions and at least one element. The grid is no larger than `limit`.
    static HeatGrid of(const Tensor& plane, const ColorScale& scale, QSize limit);

    HeatGrid shrunk(const ColorScale& scale, QSize limit) const;

    QSize size{0, 0};
    std::vector<double> cells;  ///< In row-major order.
};

}  // namespace traceglass
