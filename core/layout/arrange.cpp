#include "core/layout/arrange.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <unordered_map>
#include <utility>

#include "core/layout/level.h"

namespace traceglass {
namespace {

constexpr double kLeastBoxWidth = 148;
constexpr double kMaxSharedStepWidth = 190;
constexpr double kMaxSharedGroupWidth = 230;
constexpr double kLeastPillWidth = 84;
constexpr double kMaxSubtitle = 160;
constexpr double kMaxNote = 340;
constexpr double kHeaderHeight =
    20;  ///< The first gap of the level inside completes the title row.
constexpr double kFramePadding = 10;

/// The widths of a node's title and tag, each with its icon.
struct TitleRow {
    double title = 0;
    double tag = 0;
};

TitleRow title_row(const Node& node, const TextWidth& text_width) {
    const Caption& caption = node.caption;
    const bool has_icon = node.kind != NodeKind::Step &&
                          (node.kind != NodeKind::Input || caption.severity.has_value());
    const TextStyle style = node.is_stub() ? TextStyle::Detail : TextStyle::Title;
    TitleRow row{std::min(text_width(caption.title, style), box::kMaxTitle)};
    row.title += has_icon ? box::kIcon : 0;
    if (!caption.tag.empty()) {
        const TextStyle tag_style = node.is_pill() ? TextStyle::Title : TextStyle::Detail;
        row.tag = std::min(text_width(caption.tag, tag_style), box::kMaxTag);
        row.tag += box::kPadding + (caption.mark == Mark::None ? 0 : box::kIcon);
    }
    return row;
}

Rect leaf_size(const Node& node, const TextWidth& text_width) {
    const TitleRow row = title_row(node, text_width);
    double width = row.title + row.tag;
    if (node.is_stub()) {
        return {.width = width + 2 * box::kPadding, .height = box::kStubHeight};
    }
    if (node.is_pill()) {
        return {.width = std::max(width + box::kTitleHeight, kLeastPillWidth),
                .height = box::kTitleHeight};
    }
    double height = box::kTitleHeight;
    if (const std::string& subtitle = node.caption.subtitle; !subtitle.empty()) {
        const double most = node.caption.severity || node.group ? kMaxNote : kMaxSubtitle;
        width = std::max(width, std::min(text_width(subtitle, TextStyle::Detail), most));
        height += box::kLineHeight;
    }
    if (const std::string& note = node.caption.note; !note.empty()) {
        width =
            std::max(width, std::min(box::kIcon + text_width(note, TextStyle::Detail), kMaxNote));
        height += box::kLineHeight;
    }
    return {.width = std::max(box::kIndent + width + box::kPadding + 1, kLeastBoxWidth),
            .height = height};
}

/// Sources come before the members among which they stand, and sinks after them.
int tier(const Node& node) {
    if (node.kind == NodeKind::Input || node.kind == NodeKind::Arrival) {
        return 0;
    }
    return node.kind == NodeKind::Output || node.kind == NodeKind::Departure ? 2 : 1;
}

class Arranger {
public:
    Arranger(Graph& graph, const TextWidth& text_width)
        : graph_(graph),
          text_width_(text_width),
          places_(graph.nodes.size()),
          depths_(graph.nodes.size(), 0),
          inner_frames_(graph.nodes.size(), 0),
          frames_(1) {}

    void run(Placer& placer, const std::stop_token& stop) {
        add_frames();
        for (int wire = 0; wire < std::ssize(graph_.wires); ++wire) {
            for (const Wire::Edge& edge : graph_.wires[wire].edges) {
                add_hops(wire, edge.to);
            }
        }
        const auto place = [&](const Layers& layers) {
            Placer::Answer answer = placer.place(layers, stop);
            if (!answer.trouble.empty()) {
                graph_.trouble = std::move(answer.trouble);
            }
            return std::move(answer.placement);
        };
        for (Frame& frame : std::views::reverse(frames_)) {
            if (stop.stop_requested()) {
                return;
            }
            describe_level(frame);
            lay_out(frame.level, place);
            enclose(frame);
        }
        position_nodes();
        join_routes();
    }

private:
    /// The top level, or the inside of an open node.
    struct Frame {
        NodeId node;
        std::vector<NodeId> members;  ///< One for each box of the level.
        Level level;
        std::vector<int> wires;                 ///< One for each net of the level.
        std::unordered_map<int, double> ports;  ///< Where wires cross its border, from its left.
        Point origin;                           ///< Of the level: in the node, and at last in all.
    };

    /// The part of an edge that lies in one level.
    struct Hop {
        int frame = 0;
        int net = 0;
        int tap = 0;
    };

    int frame_of(NodeId open) const { return open ? inner_frames_[open] : 0; }
    NodeId parent(NodeId node) const { return graph_.nodes[node].parent; }

    void add_frames() {
        for (NodeId id(0); graph_.nodes.contains(id); ++id.index) {
            depths_[id] = parent(id) ? depths_[parent(id)] + 1 : 0;
            frames_[frame_of(parent(id))].members.push_back(id);
            if (graph_.nodes[id].kind == NodeKind::Open) {
                inner_frames_[id] = static_cast<int>(frames_.size());
                frames_.push_back({.node = id});
            }
        }
        for (Frame& frame : frames_) {
            std::ranges::stable_sort(frame.members, {},
                                     [&](NodeId id) { return tier(graph_.nodes[id]); });
            for (int place = 0; place < std::ssize(frame.members); ++place) {
                places_[frame.members[place]] = place;
            }
        }
    }

    Hop add_hop(int wire, NodeId open, int from, int to) {
        Frame& frame = frames_[frame_of(open)];
        if (frame.wires.empty() || frame.wires.back() != wire) {
            frame.wires.push_back(wire);
            frame.level.nets.push_back({.source = {from}});
        }
        std::vector<Level::Tap>& taps = frame.level.nets.back().taps;
        auto tap = std::ranges::find(taps, to, [](const Level::Tap& tap) { return tap.end.box; });
        if (tap == taps.end()) {
            tap = taps.insert(tap, {.end = {to}});
        }
        return {frame_of(open), static_cast<int>(frame.wires.size()) - 1,
                static_cast<int>(tap - taps.begin())};
    }

    /// An edge leaves the open nodes around its start, crosses one level, and enters those around
    /// its end.
    void add_hops(int wire, NodeId to) {
        std::vector<Hop>& hops = hops_.emplace_back();
        std::vector<Hop> inwards;
        NodeId from = graph_.wires[wire].from;
        while (parent(from) != parent(to)) {
            if (depths_[from] >= depths_[to]) {
                hops.push_back(add_hop(wire, parent(from), places_[from], Level::kBorder));
                from = parent(from);
            } else {
                inwards.push_back(add_hop(wire, parent(to), Level::kBorder, places_[to]));
                to = parent(to);
            }
        }
        hops.push_back(add_hop(wire, parent(from), places_[from], places_[to]));
        hops.insert(hops.end(), inwards.rbegin(), inwards.rend());
    }

    Level::Box box_of(NodeId id) const {
        const Node& node = graph_.nodes[id];
        const bool open = node.kind == NodeKind::Open;
        Level::Box box{.rect = open ? node.box : leaf_size(node, text_width_),
                       .open = open,
                       .minor = node.is_aside()};
        if (node.is_pill() && !box.minor) {
            box.pin = node.kind == NodeKind::Input ? Level::Pin::Top : Level::Pin::Bottom;
        } else if (node.ends_run) {
            box.pin = Level::Pin::Bottom;
        }
        return box;
    }

    /// Boxes of nearly the same width look ragged in a column, so those up to `most` get one width.
    void even_widths(Frame& frame, NodeKind kind, double most) const {
        std::vector<Rect*> alike;
        double widest = 0;
        for (const NodeId member : frame.members) {
            Rect& rect = frame.level.boxes[places_[member]].rect;
            if (graph_.nodes[member].kind == kind && rect.width <= most) {
                alike.push_back(&rect);
                widest = std::max(widest, rect.width);
            }
        }
        for (Rect* rect : alike) {
            rect->width = widest;
        }
    }

    /// The open members have been laid out, so their sizes and ports are known.
    void describe_level(Frame& frame) {
        for (const NodeId member : frame.members) {
            frame.level.boxes.push_back(box_of(member));
        }
        even_widths(frame, NodeKind::Step, kMaxSharedStepWidth);
        even_widths(frame, NodeKind::Closed, kMaxSharedGroupWidth);
        for (std::size_t index = 0; index < frame.wires.size(); ++index) {
            const auto find_port = [&](Level::End& end) {
                const int inner =
                    end.box == Level::kBorder ? 0 : inner_frames_[frame.members[end.box]];
                if (inner != 0) {
                    end.port = frames_[inner].ports.at(frame.wires[index]);
                }
            };
            Level::Net& net = frame.level.nets[index];
            Wire& wire = graph_.wires[frame.wires[index]];
            find_port(net.source);
            for (Level::Tap& tap : net.taps) {
                find_port(tap.end);
            }
            net.minor = wire.minor;
            if (net.source.box != Level::kBorder && !net.source.port && !wire.label.empty()) {
                net.label_width = std::ceil(text_width_(wire.label, TextStyle::Detail));
                wire.label_box.width = net.label_width;
            }
        }
    }

    /// Sizes an open node so that its title is left of the edges that enter it, and its tag right.
    void enclose(Frame& frame) {
        const Level& level = frame.level;
        if (!frame.node) {
            graph_.bounds = {.width = level.width, .height = level.height};
            return;
        }
        Node& node = graph_.nodes[frame.node];
        const TitleRow row = title_row(node, text_width_);
        double left =
            std::max(kFramePadding, (row.title + row.tag - level.width) / 2 + box::kPadding);
        double right = left;
        for (std::size_t index = 0; index < level.nets.size(); ++index) {
            const Level::Net& net = level.nets[index];
            for (const Level::Tap& tap : net.taps) {
                if (net.source.box == Level::kBorder) {
                    const double x = frame.ports[frame.wires[index]] = tap.route.front().x;
                    left = std::max(left, row.title + 2 * box::kPadding - x);
                    right = std::max(right, row.tag + box::kPadding - (level.width - x));
                } else if (tap.end.box == Level::kBorder) {
                    frame.ports[frame.wires[index]] = tap.route.back().x;
                }
            }
        }
        frame.origin = {2 * std::ceil(left / 2), kHeaderHeight};
        for (auto& [wire, x] : frame.ports) {
            x += frame.origin.x;
        }
        node.box.width = box_width(frame.origin.x + level.width + right);
        node.box.height = kHeaderHeight + level.height;
    }

    void position_nodes() {
        for (Frame& frame : frames_) {
            if (frame.node) {
                frame.origin.x += graph_.nodes[frame.node].box.x;
                frame.origin.y += graph_.nodes[frame.node].box.y;
            }
            for (const NodeId member : frame.members) {
                Rect& box = graph_.nodes[member].box = frame.level.boxes[places_[member]].rect;
                box.x += frame.origin.x;
                box.y += frame.origin.y;
            }
        }
    }

    void join_routes() {
        auto hops = hops_.begin();
        for (Wire& wire : graph_.wires) {
            for (Wire::Edge& edge : wire.edges) {
                for (const Hop hop : *hops++) {
                    const Frame& frame = frames_[hop.frame];
                    for (const Point point : frame.level.nets[hop.net].taps[hop.tap].route) {
                        extend(edge.route, {frame.origin.x + point.x, frame.origin.y + point.y});
                    }
                }
            }
            const Point start = wire.edges.front().route.front();
            wire.label_box = {start.x + kLabelIndent, start.y + kLabelDrop, wire.label_box.width,
                              kLabelHeight};
        }
    }

    Graph& graph_;
    const TextWidth& text_width_;
    Table<NodeId, int> places_;  ///< Among the boxes of its level.
    Table<NodeId, int> depths_;
    Table<NodeId, int> inner_frames_;     ///< 0 unless it is open.
    std::vector<Frame> frames_;           ///< Each before those inside it.
    std::vector<std::vector<Hop>> hops_;  ///< For each edge of each wire.
};

}  // namespace

void arrange(Graph& graph, const TextWidth& text_width, Placer& placer,
             const std::stop_token& stop) {
    Arranger(graph, text_width).run(placer, stop);
}

}  // namespace traceglass
