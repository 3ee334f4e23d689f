// Laying out what is directly inside one open box.
//
// Boxes stand in horizontal bands. An edge runs straight down within a band, in a lane of its own
// or under and over its boxes, and bends only between bands. So it crosses no box, and no label in
// the strip below a box.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "core/layout/geometry.h"
#include "core/layout/layers.h"

namespace traceglass {

/// Where a label stands: to the right of its edge, in a strip below the box that the edge leaves.
inline constexpr double kLabelIndent = 7;
inline constexpr double kLabelDrop = 5;
inline constexpr double kLabelHeight = 14;

/// The last part of a route is vertical for at least this long.
inline constexpr double kArrowLength = 7;

struct Level {
    /// In place of a box: the top border for a net's source, the bottom border for a tap.
    static constexpr int kBorder = -1;

    enum class Pin : std::uint8_t { Free, Top, Bottom };

    struct Box {
        Rect rect;          ///< The size is given, and the width may grow to hold labels.
        bool open = false;  ///< Its edges have ports, which were chosen inside it.
        Pin pin = Pin::Free;
        bool minor = false;  ///< It gives way, so that the edges of others stay straight.
    };

    /// One end of a net. An open box has a `port`: the edge's even distance from its left side.
    struct End {
        int box = kBorder;
        std::optional<double> port;
    };

    struct Tap {
        End end;
        Route route;
    };

    /// Edges that start together, and share a lane until they part.
    struct Net {
        End source;
        double label_width = 0;
        bool minor = false;
        std::vector<Tap> taps;
    };

    std::vector<Box> boxes;  ///< Every net leads from a box to later ones.
    std::vector<Net> nets;
    double width = 0;
    double height = 0;
};

/// Fills in the positions, the routes and the size, with the origin at the top left.
void lay_out(Level& level, const std::function<Placement(const Layers&)>& place);

/// The least width from `width` up that a box may have.
double box_width(double width);

}  // namespace traceglass
