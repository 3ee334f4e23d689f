#include "views/tensor/heat_grid.h"

#include <span>
#include <utility>

#include "core/tensor/elements.h"

namespace traceglass {
namespace {

/// Takes the elements of a matrix in row-major order.
class Shrinker {
public:
    Shrinker(QSize source, const ColorScale& scale, QSize limit)
        : source_(source), scale_(scale), grid_{source.boundedTo(limit.expandedTo({1, 1}))} {
        grid_.cells.resize(static_cast<std::size_t>(grid_.size.width()) * grid_.size.height());
        saliences_.resize(grid_.cells.size(), -1);
        for (std::int64_t column = 0; column < source.width(); ++column) {
            targetColumns_.push_back(column * grid_.size.width() / source.width());
        }
    }

    void add(std::span<const double> values) {
        for (const double value : values) {
            const std::int64_t cell = rowStart_ + targetColumns_[column_];
            if (const double salience = scale_.salience(value); salience > saliences_[cell]) {
                saliences_[cell] = salience;
                grid_.cells[cell] = value;
            }
            if (++column_ == source_.width()) {
                column_ = 0;
                rowStart_ = ++row_ * grid_.size.height() / source_.height() * grid_.size.width();
            }
        }
    }

    HeatGrid finish() { return std::move(grid_); }

private:
    QSize source_;
    ColorScale scale_;
    HeatGrid grid_;
    std::vector<double> saliences_;
    std::vector<int> targetColumns_;
    std::int64_t row_ = 0;
    std::int64_t rowStart_ = 0;
    int column_ = 0;
};

}  // namespace

HeatGrid HeatGrid::of(const Tensor& plane, const ColorScale& scale, QSize limit) {
    Shrinker shrinker(QSize(plane.sizes()[1], plane.sizes()[0]), scale, limit);
    for_each_block(plane, [&](std::span<const double> values) { shrinker.add(values); });
    return shrinker.finish();
}

HeatGrid HeatGrid::shrunk(const ColorScale& scale, QSize limit) const {
    Shrinker shrinker(size, scale, limit);
    shrinker.add(cells);
    return shrinker.finish();
}

}  // namespace traceglass
