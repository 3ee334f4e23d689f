#include "core/layout/level.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace traceglass {
namespace {

constexpr double kBoxMargin = 4;    ///< On each side, beyond the gap between cells.
constexpr double kPortMargin = 16;  ///< From a box's side to its first port.
constexpr double kInletPitch = 16;
constexpr double kLabelMargin = 7;  ///< From a label to the next edge.
constexpr double kLeastBandGap = 14;
constexpr int kMaxStairs = 8;

// An edge that must bend does so at its end, and not at both ends or along the way.
constexpr int kMinorWeight = 1;
constexpr int kJoinWeight = 2;
constexpr int kForkWeight = 3;
constexpr int kDirectWeight = 40;
constexpr int kLaneWeight = 60;

double even(double x) {
    return 2 * std::round(x / 2);
}

double label_room(const Level::Net& net) {
    return even(kLabelIndent + net.label_width + kLabelMargin);
}

/// An edge from or to `x` meets a closed box straight if it can, and else `aside` from its middle.
Wish port_towards(double x, const Rect& box, double aside, double gap) {
    const double off = x - box.middle();
    if (std::abs(off) <= box.width / 2 - kPortMargin) {
        return {x, gap, 1e3};
    }
    return {box.middle() + std::copysign(aside, off), gap};
}

class LevelLayout {
public:
    explicit LevelLayout(Level& level)
        : level_(level),
          leaving_(level.boxes.size()),
          entering_(level.boxes.size()),
          open_count_(std::ranges::count_if(level.boxes, &Level::Box::open)) {
        for (int net = 0; net < std::ssize(level.nets); ++net) {
            if (const int from = level.nets[net].source.box; from != Level::kBorder) {
                leaving_[from].push_back(net);
            }
            for (int tap = 0; tap < std::ssize(level.nets[net].taps); ++tap) {
                if (const int to = level.nets[net].taps[tap].end.box; to != Level::kBorder) {
                    entering_[to].push_back({net, tap});
                }
            }
        }
    }

    void run(const std::function<Placement(const Layers&)>& place) {
        add_box_cells();
        assign_layers();
        for (const Level::Net& net : level_.nets) {
            add_track(net);
        }
        set_x(place(layers_));
        for (int box = 0; box < std::ssize(level_.boxes); ++box) {
            choose_outlets(box);
        }
        for (int box = 0; box < std::ssize(level_.boxes); ++box) {
            choose_inlets(box);
        }
        set_y();
        for (std::size_t net = 0; net < tracks_.size(); ++net) {
            for (std::size_t tap = 0; tap < tracks_[net].ends.size(); ++tap) {
                level_.nets[net].taps[tap].route = route(tracks_[net], tracks_[net].ends[tap]);
            }
        }
    }

private:
    /// Where a net meets a cell. Until the cells are placed, `x` counts from the cell's middle.
    struct Stop {
        int cell = 0;
        double x = 0;
    };

    struct Track {
        std::vector<Stop> trunk;  ///< The source, then a lane in each layer that it passes.
        std::vector<Stop> ends;   ///< One for each tap.
    };

    struct Inlet {
        int net = 0;
        int tap = 0;
    };

    struct Band {
        double top = 0;
        double height = 0;
        double sway = 0;  ///< The furthest that an edge moves sideways on its way in.
    };

    int& layer(int cell) { return layers_.cells[cell].layer; }
    bool is_box(int cell) const { return cell < std::ssize(level_.boxes); }

    /// The stop of `track` in the layer above `end`.
    const Stop& stop_before(const Track& track, const Stop& end) {
        return track.trunk[layer(end.cell) - layer(track.trunk.front().cell) - 1];
    }

    /// Cell `i` is box `i`, at its left, with room for the labels below it.
    void add_box_cells() {
        for (std::size_t box = 0; box < level_.boxes.size(); ++box) {
            double labels = 0;
            double widest = 0;
            for (const int net : leaving_[box]) {
                const double room = level_.boxes[box].open ? 0 : label_room(level_.nets[net]);
                labels += room;
                widest = std::max(widest, room);
            }
            Rect& rect = level_.boxes[box].rect;
            const bool centred = leaving_[box].size() == 1;
            rect.width = box_width(std::max(rect.width, centred ? 0 : labels + kPortMargin));
            const double last_port = centred ? rect.width / 2 : rect.width - kPortMargin;
            const double width =
                box_width(kBoxMargin + std::max(rect.width + kBoxMargin, last_port + widest));
            layers_.cells.push_back({1, static_cast<int>(width)});
        }
    }

    /// A box goes as high as its operands allow. One that nothing from above leads to, such as a
    /// constant, then sinks to its first user. Layer 0 is the top border.
    void assign_layers() {
        const int count = static_cast<int>(level_.boxes.size());
        anchored_.resize(count);
        int bottom = 1;
        for (int box = 0; box < count; ++box) {
            const Level::Pin pin = level_.boxes[box].pin;
            anchored_[box] = pin == Level::Pin::Top;
            // A stub would be far from its user if it had to stand beside an open box.
            const bool has_stub = std::ranges::any_of(entering_[box], [&](Inlet inlet) {
                const int from = level_.nets[inlet.net].source.box;
                return from != Level::kBorder && level_.boxes[from].minor;
            });
            for (const Inlet inlet : entering_[box]) {
                const int from = level_.nets[inlet.net].source.box;
                anchored_[box] = anchored_[box] || from == Level::kBorder || anchored_[from];
                if (from != Level::kBorder) {
                    const int drop = has_stub && level_.boxes[from].open ? 2 : 1;
                    layer(box) = std::max(layer(box), layer(from) + drop);
                }
            }
            if (box > 0 && !anchored_[box] && entering_[box].empty() && leaving_[box].empty()) {
                layer(box) = layer(box - 1);
            }
            bottom = std::max(bottom, layer(box) + (pin == Level::Pin::Bottom ? 0 : 1));
        }
        for (int box = 0; box < count; ++box) {
            if (level_.boxes[box].pin == Level::Pin::Bottom && leaving_[box].empty()) {
                layer(box) = bottom;
            }
            exit_layer_ = std::max(exit_layer_, layer(box) + 1);
        }
        for (int box = count - 1; box >= 0; --box) {
            if (!anchored_[box] && !leaving_[box].empty()) {
                layer(box) = first_use(box) - 1;
            }
        }
    }

    int first_use(int box) {
        int first = exit_layer_;
        for (const int net : leaving_[box]) {
            for (const Level::Tap& tap : level_.nets[net].taps) {
                first = tap.end.box == Level::kBorder ? first : std::min(first, layer(tap.end.box));
            }
        }
        return first;
    }

    Stop add_lane(int in_layer) {
        layers_.cells.push_back({in_layer, 0});
        return {static_cast<int>(layers_.cells.size()) - 1};
    }

    Stop stop_at(const Level::End& end, int border_layer) {
        if (end.box == Level::kBorder) {
            return add_lane(border_layer);
        }
        const double port = end.port.value_or(level_.boxes[end.box].rect.width / 2);
        return {end.box, kBoxMargin + port - layers_.cells[end.box].width / 2.0};
    }

    bool leads_on(int box) const { return box == Level::kBorder || !leaving_[box].empty(); }

    /// Whether a tie should bend so that another at one of its boxes can be straight.
    bool gives_way(const Level::Net& net, int from, int to) const {
        if ((is_box(from) && level_.boxes[from].minor) || (is_box(to) && level_.boxes[to].minor)) {
            return true;
        }
        if (!is_box(to)) {
            return net.minor && is_box(from) && net.taps.size() > 1;
        }
        if (!leads_on(to) && level_.boxes[to].pin == Level::Pin::Free &&
            std::ranges::any_of(net.taps,
                                [&](const Level::Tap& tap) { return leads_on(tap.end.box); })) {
            return true;
        }
        const bool side_branch = is_box(from) && !anchored_[from] && anchored_[to];
        return entering_[to].size() > 1 && (net.minor || side_branch);
    }

    /// Open boxes that are alike or many line up by their middles. Lined up by their ports, they
    /// could
    /// make a staircase.
    bool form_column(int from, int to) const {
        if (!is_box(from) || !is_box(to) || !level_.boxes[from].open || !level_.boxes[to].open) {
            return false;
        }
        return layers_.cells[from].width == layers_.cells[to].width || open_count_ > kMaxStairs;
    }

    void add_track(const Level::Net& net) {
        const auto tie = [&](const Stop& from, const Stop& to, int weight) {
            const bool column = form_column(from.cell, to.cell);
            layers_.ties.push_back({from.cell, to.cell, column ? 0 : static_cast<int>(from.x),
                                    column ? 0 : static_cast<int>(to.x),
                                    gives_way(net, from.cell, to.cell) ? kMinorWeight : weight});
        };
        Track& track = tracks_.emplace_back();
        track.trunk.push_back(stop_at(net.source, 0));
        for (const Level::Tap& tap : net.taps) {
            const Stop end = track.ends.emplace_back(stop_at(tap.end, exit_layer_));
            while (layer(track.trunk.back().cell) + 1 < layer(end.cell)) {
                const Stop above = track.trunk.back();
                track.trunk.push_back(add_lane(layer(above.cell) + 1));
                tie(above, track.trunk.back(), track.trunk.size() > 2 ? kLaneWeight : kForkWeight);
            }
            const Stop& before = stop_before(track, end);
            tie(before, end, &before == track.trunk.data() ? kDirectWeight : kJoinWeight);
        }
    }

    void set_x(const Placement& middles) {
        double left = middles.empty() ? 0 : std::numeric_limits<double>::max();
        for (std::size_t cell = 0; cell < middles.size(); ++cell) {
            left = std::min(left, middles[cell] - layers_.cells[cell].width / 2.0);
        }
        for (int cell = 0; cell < std::ssize(middles); ++cell) {
            const double middle = middles[cell] - left;
            level_.width = std::max(level_.width, middle + layers_.cells[cell].width / 2.0);
            if (is_box(cell)) {
                level_.boxes[cell].rect.x = middle - layers_.cells[cell].width / 2.0 + kBoxMargin;
            }
        }
        for (Track& track : tracks_) {
            for (std::vector<Stop>* stops : {&track.trunk, &track.ends}) {
                for (Stop& stop : *stops) {
                    stop.x += middles[stop.cell] - left;
                }
            }
        }
    }

    /// Several nets leave a closed box in the order of where they go, each with room for its label.
    void choose_outlets(int box) {
        std::vector<int>& nets = leaving_[box];
        if (nets.size() < 2 || level_.boxes[box].open) {
            return;
        }
        const auto heading = [&](int net) {
            const Track& track = tracks_[net];
            return track.trunk.size() > 1 ? track.trunk[1].x : track.ends.front().x;
        };
        std::ranges::stable_sort(nets, {}, heading);
        const Rect& rect = level_.boxes[box].rect;
        std::vector<Wish> wishes;
        double room = 0;
        for (const int net : nets) {
            wishes.push_back(port_towards(heading(net), rect, rect.width / 4, room));
            room = label_room(level_.nets[net]);
        }
        const auto ports = spread(wishes, rect.x + kPortMargin, rect.right() - kPortMargin);
        for (std::size_t i = 0; i < nets.size(); ++i) {
            tracks_[nets[i]].trunk.front().x = even(ports[i]);
        }
    }

    void choose_inlets(int box) {
        std::vector<Inlet>& inlets = entering_[box];
        if (inlets.empty() || level_.boxes[box].open) {
            return;
        }
        const auto origin = [&](Inlet inlet) {
            return stop_before(tracks_[inlet.net], tracks_[inlet.net].ends[inlet.tap]).x;
        };
        std::ranges::stable_sort(inlets, {}, origin);
        const Rect& rect = level_.boxes[box].rect;
        const double reach = std::max(0.0, rect.width / 2 - kPortMargin);
        const double pitch = std::min(kInletPitch, 2 * reach / static_cast<double>(inlets.size()));
        const double aside = inlets.size() > 1 ? reach / 2 : 0;
        std::vector<Wish> wishes;
        wishes.reserve(inlets.size());
        for (const Inlet inlet : inlets) {
            wishes.push_back(port_towards(origin(inlet), rect, aside, wishes.empty() ? 0 : pitch));
        }
        const auto ports = spread(wishes, rect.middle() - reach, rect.middle() + reach);
        for (std::size_t i = 0; i < inlets.size(); ++i) {
            tracks_[inlets[i].net].ends[inlets[i].tap].x = std::round(ports[i]);
        }
    }

    double height_with_labels(int box) const {
        const bool labelled = std::ranges::any_of(
            leaving_[box], [&](int net) { return level_.nets[net].label_width > 0; });
        return level_.boxes[box].rect.height + (labelled ? kLabelDrop + kLabelHeight : 0);
    }

    void set_y() {
        bands_.resize(exit_layer_ + 1);
        for (int box = 0; box < std::ssize(level_.boxes); ++box) {
            bands_[layer(box)].height =
                std::max(bands_[layer(box)].height, height_with_labels(box));
        }
        const auto note_sway = [&](const Stop& from, const Stop& to) {
            double& sway = bands_[layer(to.cell)].sway;
            sway = std::max(sway, std::abs(to.x - from.x));
        };
        for (const Track& track : tracks_) {
            for (std::size_t i = 1; i < track.trunk.size(); ++i) {
                note_sway(track.trunk[i - 1], track.trunk[i]);
            }
            for (const Stop& end : track.ends) {
                note_sway(stop_before(track, end), end);
            }
        }
        for (std::size_t i = 1; i < bands_.size(); ++i) {
            const double bend = std::min(std::round(1.7 * std::sqrt(bands_[i].sway)), 64.0);
            bands_[i].top = bands_[i - 1].top + bands_[i - 1].height + kLeastBandGap + bend;
        }
        level_.height = bands_.back().top;
        for (int box = 0; box < std::ssize(level_.boxes); ++box) {
            const Band& band = bands_[layer(box)];
            const bool sinks = entering_[box].empty() && !leaving_[box].empty();
            level_.boxes[box].rect.y =
                band.top + (sinks ? band.height - height_with_labels(box) : 0);
        }
    }

    Route route(const Track& track, const Stop& end) {
        const Stop& source = track.trunk.front();
        Route route{{source.x, is_box(source.cell) ? level_.boxes[source.cell].rect.bottom() : 0}};
        const auto arrive = [&](const Stop& stop) {
            const Band& above = bands_[layer(stop.cell) - 1];
            extend(route, {route.back().x, above.top + above.height});
            extend(route, {stop.x, bands_[layer(stop.cell)].top - kArrowLength});
        };
        for (int i = 1; i < layer(end.cell) - layer(source.cell); ++i) {
            arrive(track.trunk[i]);
        }
        arrive(end);
        extend(route, {end.x, is_box(end.cell) ? level_.boxes[end.cell].rect.y : level_.height});
        return route;
    }

    Level& level_;
    std::vector<std::vector<int>> leaving_;
    std::vector<std::vector<Inlet>> entering_;
    std::ptrdiff_t open_count_;
    std::vector<bool> anchored_;  ///< Whether something from above leads to a box.
    Layers layers_;
    int exit_layer_ = 1;
    std::vector<Track> tracks_;  ///< One for each net.
    std::vector<Band> bands_;    ///< One for each layer.
};

}  // namespace

void lay_out(Level& level, const std::function<Placement(const Layers&)>& place) {
    LevelLayout(level).run(place);
}

double box_width(double width) {
    return 4 * std::ceil(width / 4);
}

}  // namespace traceglass
