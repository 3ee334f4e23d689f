// A trace as it is drawn while certain groups are open: boxes, and wires between them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/layout/geometry.h"
#include "core/layout/outline.h"
#include "core/ops/labels.h"

namespace traceglass {

using NodeId = Id<struct NodeTag>;

enum class NodeKind : std::uint8_t {
    Step,
    Closed,  ///< A group, without its members.
    Open,    ///< A group, around its members. No wire ends at it.
    Input,
    Output,
    Arrival,    ///< A stub beside the user of a value from far away.
    Departure,  ///< A stub beside the maker of such a value.
};

/// What is special about a step.
enum class Mark : std::uint8_t { None, Write, Escape, Failed };

/// The text in a box.
struct Caption {
    std::string title;
    std::string tag;  ///< At the right of the title.
    std::string subtitle;
    std::string note;                  ///< A line on a finding.
    std::optional<Severity> severity;  ///< Of the finding that it is part of or holds.
    std::optional<Category> category;
    Mark mark = Mark::None;
    bool dead = false;
    bool stacked = false;  ///< It stands for several like blocks.
};

struct Node {
    NodeKind kind = NodeKind::Step;
    NodeId parent;  ///< The open node around it, which comes before it; none at the top level.
    GroupId group;  ///< For `Closed` and `Open`.
    StepId step;    ///< The step, or the first that must have run for it to exist; may be none.
    std::vector<int> bindings;    ///< For `Input` and `Output`, positions in `Trace::bindings`.
    std::vector<ValueId> values;  ///< For stubs.
    bool in_family = false;       ///< A pill that stands by its step, like those of a cache.
    bool ends_run = false;        ///< It is or holds the failing step.
    Caption caption;
    Rect box;

    bool is_pill() const { return kind == NodeKind::Input || kind == NodeKind::Output; }
    bool is_stub() const { return kind == NodeKind::Arrival || kind == NodeKind::Departure; }
    bool is_aside() const { return is_stub() || in_family; }
};

enum class WireKind : std::uint8_t {
    Data,
    Dead,         ///< On a dead branch.
    Shape,        ///< Only the sizes are used.
    Overwritten,  ///< The user writes over it without reading it.
    Outside,      ///< From an escape to where its data came back.
    Guessed,      ///< The same, where that is inferred.
};

/// The edges that carry the same values from one node.
struct Wire {
    struct Edge {
        NodeId to;
        Route route;  ///< From the bottom of the wire's node to the top of `to`.
    };

    NodeId from;
    WireKind kind = WireKind::Data;
    std::vector<ValueId> values;
    std::vector<Edge> edges;
    std::string label;  ///< May be empty.
    Rect label_box;
    bool minor = false;  ///< It carries nothing that depends on the inputs.

    bool leaves_trace() const { return kind == WireKind::Outside || kind == WireKind::Guessed; }
};

/// `fold` makes it, and `arrange` adds the geometry.
struct Graph {
    Table<NodeId, Node> nodes;
    std::vector<Wire> wires;
    Rect bounds;
    std::string trouble;  ///< If Graphviz failed for some part, how.

    Table<GroupId, NodeId> group_nodes;  ///< The node that is or hides each group.
    Table<StepId, NodeId> step_nodes;    ///< The node that is or hides each step.
};

}  // namespace traceglass
