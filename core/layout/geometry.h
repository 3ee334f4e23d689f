// Points and rectangles of a drawing, in pixels at full size, with y growing downwards.
#pragma once

#include <limits>
#include <span>
#include <vector>

namespace traceglass {

struct Point {
    double x = 0;
    double y = 0;

    bool operator==(const Point&) const = default;
};

struct Rect {
    double x = 0;
    double y = 0;
    double width = 0;
    double height = 0;

    double right() const { return x + width; }
    double bottom() const { return y + height; }
    double middle() const { return x + width / 2; }
};

/// The course of an edge, from top to bottom. Two neighbouring points are joined by the cubic curve
/// whose control points lie straight below the first and above the second, halfway between them.
using Route = std::vector<Point>;

/// Extends `route`, keeping no point in the middle of a straight run.
void extend(Route& route, Point point);

/// What is left of `route` from where it parts with `other`, which starts at the same point.
Route after_parting(const Route& route, const Route& other);

/// Something that wants to be at `position` on a line.
struct Wish {
    double position = 0;
    double gap = 0;  ///< The least distance from the one before it; 0 for the first.
    double weight = 1;
};

/// The positions nearest to `wishes`, by least squares, that keep their order and gaps. They lie
/// between `low` and `high` if there is room, and start at `low` if not.
std::vector<double> spread(std::span<const Wish> wishes,
                           double low = std::numeric_limits<double>::lowest(),
                           double high = std::numeric_limits<double>::max());

}  // namespace traceglass
