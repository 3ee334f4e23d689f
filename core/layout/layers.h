// The problem that Graphviz is given: cells in layers, to be ordered and placed from left to right.
#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

namespace traceglass {

/// Widths are multiples of 4 and offsets of 2, so that ties can be exactly vertical.
struct Layers {
    /// A box, or with no width a place where an edge passes through a layer.
    struct Cell {
        int layer = 0;
        int width = 0;
    };

    /// A piece of an edge, from a cell to one in the next layer.
    struct Tie {
        int from = 0;
        int to = 0;
        int from_offset = 0;  ///< From the middle of the cell.
        int to_offset = 0;
        int weight = 1;  ///< How much it matters that it is vertical.
    };

    static constexpr int kCellGap = 16;

    std::vector<Cell> cells;
    std::vector<Tie> ties;

    /// The cells of each layer, in the order of `cells`.
    std::vector<std::vector<int>> rows() const;
};

/// The middle of each cell.
using Placement = std::vector<double>;

/// One line of numbers. Equal problems have equal lines.
std::string layers_text(const Layers& layers);

/// Reads what `layers_text` wrote; nothing at the end of the input or if it is anything else.
std::optional<Layers> read_layers(std::istream& in);

/// A placement without Graphviz, in about linear time.
Placement place_plainly(const Layers& layers);

/// Moves the cells as little as it can so that none overlap and their middles are even numbers.
void separate(const Layers& layers, Placement& placement);

}  // namespace traceglass
