#include "core/layout/layers.h"

#include <algorithm>
#include <cmath>
#include <istream>
#include <iterator>

#include <fmt/core.h>

#include "core/layout/geometry.h"

namespace traceglass {
namespace {

constexpr int kOrderingSweeps = 4;
constexpr int kStraighteningSweeps = 5;

/// A tie as one of its cells sees it: that cell wants to be `offset` to the right of `other`.
struct Pull {
    int other = 0;
    int offset = 0;
    int weight = 1;
};

/// Puts the cells of `row` where they wish, as far as their widths allow, in the order of `row`.
void settle(const Layers& layers, const std::vector<int>& row, std::vector<Wish> wishes,
            Placement& placement) {
    for (std::size_t i = 1; i < row.size(); ++i) {
        const int widths = layers.cells[row[i - 1]].width + layers.cells[row[i]].width;
        wishes[i].gap = widths / 2.0 + Layers::kCellGap;
    }
    const std::vector<double> positions = spread(wishes);
    for (std::size_t i = 0; i < row.size(); ++i) {
        placement[row[i]] = positions[i];
    }
}

void sort_by_position(std::vector<int>& row, const Placement& placement) {
    std::ranges::stable_sort(row, {}, [&](int cell) { return placement[cell]; });
}

/// The mean of where its strongest ties pull a cell. One without ties gives way to any other.
Wish wish_of(const std::vector<Pull>& pulls, double position, const Placement& placement) {
    if (pulls.empty()) {
        return {.position = position, .weight = 1e-3};
    }
    const int strongest = std::ranges::max(pulls, {}, &Pull::weight).weight;
    double sum = 0;
    int count = 0;
    for (const Pull& pull : pulls) {
        if (pull.weight == strongest) {
            sum += placement[pull.other] + pull.offset;
            ++count;
        }
    }
    return {.position = sum / count, .weight = std::pow(strongest, 3)};
}

}  // namespace

std::vector<std::vector<int>> Layers::rows() const {
    std::vector<std::vector<int>> rows;
    for (int cell = 0; cell < std::ssize(cells); ++cell) {
        rows.resize(std::max<std::size_t>(rows.size(), cells[cell].layer + 1));
        rows[cells[cell].layer].push_back(cell);
    }
    return rows;
}

std::string layers_text(const Layers& layers) {
    std::string text = fmt::format("{} {}", layers.cells.size(), layers.ties.size());
    const auto out = std::back_inserter(text);
    for (const Layers::Cell& cell : layers.cells) {
        fmt::format_to(out, " {} {}", cell.layer, cell.width);
    }
    for (const Layers::Tie& tie : layers.ties) {
        fmt::format_to(out, " {} {} {} {} {}", tie.from, tie.to, tie.from_offset, tie.to_offset,
                       tie.weight);
    }
    return text;
}

std::optional<Layers> read_layers(std::istream& in) {
    int cells = 0;
    int ties = 0;
    in >> cells >> ties;
    Layers layers;
    for (Layers::Cell cell; std::ssize(layers.cells) < cells;) {
        if (!(in >> cell.layer >> cell.width) || cell.layer < 0) {
            return std::nullopt;
        }
        layers.cells.push_back(cell);
    }
    for (Layers::Tie tie; std::ssize(layers.ties) < ties;) {
        in >> tie.from >> tie.to >> tie.from_offset >> tie.to_offset >> tie.weight;
        if (!in || std::min(tie.from, tie.to) < 0 || std::max(tie.from, tie.to) >= cells) {
            return std::nullopt;
        }
        layers.ties.push_back(tie);
    }
    return in ? std::optional(layers) : std::nullopt;
}

// Sweeps down and up in turn, and moves each cell towards its neighbours in the layer just done.
Placement place_plainly(const Layers& layers) {
    std::vector<std::vector<Pull>> from_above(layers.cells.size());
    std::vector<std::vector<Pull>> from_below(layers.cells.size());
    for (const Layers::Tie& tie : layers.ties) {
        from_above[tie.to].push_back({tie.from, tie.from_offset - tie.to_offset, tie.weight});
        from_below[tie.from].push_back({tie.to, tie.to_offset - tie.from_offset, tie.weight});
    }
    Placement placement(layers.cells.size());
    std::vector<Wish> wished(layers.cells.size());
    std::vector<std::vector<int>> rows = layers.rows();
    for (int sweep = 0; sweep < kOrderingSweeps + kStraighteningSweeps; ++sweep) {
        const auto& pulls = sweep % 2 == 0 ? from_above : from_below;
        for (std::vector<int>& row : rows) {
            for (const int cell : row) {
                wished[cell] = wish_of(pulls[cell], placement[cell], placement);
                placement[cell] = wished[cell].position;
            }
            if (sweep < kOrderingSweeps) {
                sort_by_position(row, placement);
            }
            std::vector<Wish> wishes(row.size());
            std::ranges::transform(row, wishes.begin(), [&](int cell) { return wished[cell]; });
            settle(layers, row, std::move(wishes), placement);
        }
        std::ranges::reverse(rows);
    }
    return placement;
}

void separate(const Layers& layers, Placement& placement) {
    for (std::vector<int>& row : layers.rows()) {
        sort_by_position(row, placement);
        std::vector<Wish> wishes(row.size());
        std::ranges::transform(row, wishes.begin(),
                               [&](int cell) { return Wish{placement[cell]}; });
        settle(layers, row, std::move(wishes), placement);
    }
    for (double& middle : placement) {
        middle = 2 * std::floor(middle / 2 + 0.25);
    }
}

}  // namespace traceglass
