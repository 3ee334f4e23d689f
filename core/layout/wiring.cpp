#include "core/layout/wiring.h"

#include <algorithm>
#include <array>
#include <map>
#include <span>
#include <tuple>
#include <utility>

namespace traceglass {
namespace {

/// A value has many users if more nodes than this use it, or if `kManyFarUsers` are far away.
constexpr int kMaxUsers = 6;
constexpr int kManyFarUsers = 3;
constexpr int kFarSteps = 24;
constexpr int kNearSteps = 2;

/// No more than `kLanes` wires that pass `kLongWire` nodes run side by side.
constexpr int kLanes = 6;
constexpr int kLongWire = 12;

/// A node with more stubs or wires than this gets one for them all.
constexpr std::size_t kMaxStubs = 3;
constexpr std::size_t kMaxWires = 3;

/// Calls `visit(std::span<Use>)` for each run of uses with the same `key`.
template <typename Key, typename Visit>
void for_each_run(std::span<Use> uses, Key key, Visit visit) {
    while (!uses.empty()) {
        const auto end = std::ranges::find_if(uses, [&](const Use& use) {
            return std::invoke(key, use) != std::invoke(key, uses[0]);
        });
        const auto length = static_cast<std::size_t>(end - uses.begin());
        visit(uses.first(length));
        uses = uses.subspan(length);
    }
}

std::vector<ValueId> values_of(std::span<const Use> uses) {
    std::vector<ValueId> values(uses.size());
    std::ranges::transform(uses, values.begin(), &Use::value);
    std::ranges::sort(values);
    values.erase(std::unique(values.begin(), values.end()), values.end());
    return values;
}

/// The way to an output, and the way of a finding, are always drawn in full.
bool may_be_stub(const Graph& graph, const Use& use) {
    return use.kind != WireKind::Outside && use.kind != WireKind::Guessed &&
           graph.nodes[use.to].kind != NodeKind::Output && !graph.nodes[use.from].is_stub();
}

/// Moves to `far` all but the first uses of each value with many users.
void take_shared(const Graph& graph, std::vector<Use>& uses, std::vector<Use>& far) {
    std::vector<Use> kept;
    const auto key = [](const Use& use) { return std::pair(use.from, use.value); };
    for_each_run(uses, key, [&](std::span<Use> run) {
        const StepId first = std::ranges::min(run, {}, &Use::step).step;
        const auto beyond = [&](const Use& use, int steps) {
            return use.step.index > first.index + steps && may_be_stub(graph, use);
        };
        const auto far_users =
            std::ranges::count_if(run, [&](const Use& use) { return beyond(use, kFarSteps); });
        const bool crowded = std::ssize(run) > kMaxUsers;
        for (const Use& use : run) {
            const bool stub = crowded ? beyond(use, kNearSteps)
                                      : far_users >= kManyFarUsers && beyond(use, kFarSteps);
            (stub ? far : kept).push_back(use);
        }
    });
    uses = std::move(kept);
}

/// Moves to `far` the long uses for which there is no lane. Those that end first get one first.
void take_crowded(const Graph& graph, std::vector<Use>& uses, std::vector<Use>& far) {
    const auto is_long = [&](const Use& use) {
        return use.to.index - use.from.index > kLongWire && may_be_stub(graph, use);
    };
    std::vector<std::pair<NodeId, NodeId>> spans;
    for_each_run(uses, &Use::from, [&](std::span<Use> run) {
        NodeId last;
        for (const Use& use : run) {
            last = is_long(use) ? std::max(last, use.to) : last;
        }
        if (last) {
            spans.emplace_back(last, run.front().from);
        }
    });
    std::ranges::sort(spans);
    std::array<NodeId, kLanes> taken_until{};
    Table<NodeId, bool> refused(graph.nodes.size(), false);
    for (const auto& [last, from] : spans) {
        const auto after = std::ranges::upper_bound(taken_until, from);
        if (after == taken_until.begin()) {
            refused[from] = true;
        } else {
            *std::prev(after) = last;
            std::ranges::sort(taken_until);
        }
    }
    const auto moved = std::ranges::stable_partition(
        uses, [&](const Use& use) { return !refused[use.from] || !is_long(use); });
    far.insert(far.end(), moved.begin(), moved.end());
    uses.erase(moved.begin(), moved.end());
}

/// Gives the `end` of each far use a stub of `kind`, and adds to `uses` the short way to that.
void add_stubs(Graph& graph, NodeKind kind, NodeId Use::* end, std::vector<Use> far,
               std::vector<Use>& uses) {
    NodeId Use::* const other = end == &Use::to ? &Use::from : &Use::to;
    std::ranges::stable_sort(far, {},
                             [&](const Use& use) { return std::pair(use.*end, use.value); });
    const auto add = [&](std::span<Use> run) {
        const NodeId stub = add_stub(graph, kind, run.front().*end, values_of(run));
        for (Use use : run) {
            use.*other = stub;
            use.kind = use.kind == WireKind::Dead ? use.kind : WireKind::Data;
            uses.push_back(use);
        }
    };
    for_each_run(far, end, [&](std::span<Use> run) {
        if (values_of(run).size() > kMaxStubs) {
            add(run);
        } else {
            for_each_run(run, &Use::value, add);
        }
    });
}

/// Makes one wire for each set of values that leaves a node. `uses` all start at that node.
void add_wires_from(Graph& graph, std::span<Use> uses) {
    const auto target = [](const Use& use) { return std::pair(use.kind, use.to); };
    std::ranges::sort(uses, {}, target);
    for_each_run(uses, &Use::kind, [&](std::span<Use> kind) {
        std::map<std::vector<ValueId>, std::vector<Wire::Edge>> wires;
        std::vector<Wire::Edge> all;
        for_each_run(kind, &Use::to, [&](std::span<Use> run) {
            wires[values_of(run)].push_back(all.emplace_back(Wire::Edge{run.front().to}));
        });
        if (wires.size() > kMaxWires) {
            wires = {{values_of(kind), std::move(all)}};
        }
        for (auto& [values, edges] : wires) {
            graph.wires.push_back({kind.front().from, kind.front().kind, values, std::move(edges)});
        }
    });
}

}  // namespace

NodeId add_stub(Graph& graph, NodeKind kind, NodeId beside, std::vector<ValueId> values) {
    const Node& node = graph.nodes[beside];
    return graph.nodes.add(
        {.kind = kind, .parent = node.parent, .step = node.step, .values = std::move(values)});
}

void add_wires(Graph& graph, std::vector<Use> uses) {
    std::ranges::sort(uses);
    const auto repeats = std::ranges::unique(
        uses, {}, [](const Use& use) { return std::tuple(use.from, use.value, use.kind, use.to); });
    uses.erase(repeats.begin(), repeats.end());

    std::vector<Use> far;
    take_shared(graph, uses, far);
    take_crowded(graph, uses, far);
    add_stubs(graph, NodeKind::Arrival, &Use::to, far, uses);
    add_stubs(graph, NodeKind::Departure, &Use::from, std::move(far), uses);

    std::ranges::stable_sort(uses, {}, &Use::from);
    for_each_run(uses, &Use::from, [&](std::span<Use> run) { add_wires_from(graph, run); });
}

}  // namespace traceglass
