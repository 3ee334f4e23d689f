#include "core/layout/fold.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "core/layout/captions.h"
#include "core/layout/wiring.h"

namespace traceglass {
namespace {

/// Inputs or outputs are drawn where they are used or made, and not in a row of their own, if at
/// least this many are of one family. That keeps the dozens of tensors in a cache out of the way.
constexpr int kLeastFamily = 4;
constexpr int kLeastPlainList = 9;  ///< A short tuple is no family: its members are unlike.

/// What names in a list have in common: `out.cache[` for `out.cache[3].keys`. Outside a list it
/// is the outermost container, `out.` or `out[`, and empty if there is none.
std::string family_of(std::string_view name) {
    std::string family;
    std::size_t length = 0;
    for (std::size_t at = 0; at < name.size(); ++at) {
        family += name[at];
        const std::size_t end = name[at] == '[' ? name.find_first_not_of("0123456789", at + 1) : at;
        if (end > at + 1 && end < name.size() && name[end] == ']') {
            length = family.size();
            at = end;
        }
    }
    family.resize(length > 0 ? length : name.find_first_of(".[") + 1);
    return family;
}

class Folder {
public:
    explicit Folder(const Outline& outline)
        : outline_(outline),
          trace_(outline.trace()),
          past_last_(trace_.steps.size()),
          families_(trace_.bindings.size()) {
        find_families();
    }

    Graph run(const Openness& open) {
        for (int binding = 0; binding < std::ssize(trace_.bindings); ++binding) {
            if (trace_.bindings[binding].role == Role::Input && families_[binding].empty()) {
                add_input(binding);
            }
        }
        add_members(open);
        for (StepId step(0); step < past_last_; ++step.index) {
            if (outline_.dataflow().drawn_as(step) == step) {
                add_operands(step);
            }
        }
        for (int binding = 0; binding < std::ssize(trace_.bindings); ++binding) {
            if (trace_.bindings[binding].role == Role::Output) {
                add_output(binding);
            }
        }
        for (const Finding& finding : outline_.analysis().findings) {
            add_way_outside(finding);
        }
        add_wires(graph_, std::move(uses_));
        add_emphasis();
        add_captions(outline_, graph_);
        return std::move(graph_);
    }

private:
    /// Whether a binding needs a pill of its own: it is at fault, or no step makes or reads it
    /// under
    /// this name.
    bool stands_out(const Binding& binding) const {
        const Dataflow& dataflow = outline_.dataflow();
        if (binding.role == Role::Input &&
            &trace_.bindings[dataflow.binding(binding.value)] != &binding) {
            return true;
        }
        const StepId owner = binding.role == Role::Output
                                 ? dataflow.of(binding.value, past_last_).step
                                 : dataflow.first_user(binding.value);
        return !owner || outline_.is_dead(binding) || outline_.finding_on(binding) != nullptr;
    }

    void find_families() {
        std::unordered_map<std::string, int> sizes;
        for (std::size_t i = 0; i < families_.size(); ++i) {
            const Binding& binding = trace_.bindings[i];
            if ((binding.role == Role::Input || binding.role == Role::Output) &&
                !stands_out(binding)) {
                families_[i] = family_of(binding.name);
                ++sizes[families_[i]];
            }
        }
        for (std::string& family : families_) {
            const bool plain = family.find_first_of(".[") + 1 == family.size();
            if (sizes[family] < (plain ? kLeastPlainList : kLeastFamily)) {
                family.clear();
            }
        }
    }

    /// A tensor that was passed under several names is one pill.
    void add_input(int binding) {
        const int first = outline_.dataflow().binding(trace_.bindings[binding].value);
        NodeId& pill = inputs_[families_[first].empty() ? first : binding];
        if (!pill) {
            pill = graph_.nodes.add({.kind = NodeKind::Input});
        }
        graph_.nodes[pill].bindings.push_back(binding);
    }

    /// Adds the members in the order of the run, and notes which node hides what.
    void add_members(const Openness& open) {
        const auto& groups = outline_.groups();
        graph_.group_nodes = Table<GroupId, NodeId>(groups.size());
        graph_.step_nodes = Table<StepId, NodeId>(trace_.steps.size());
        std::vector<std::pair<Member, NodeId>> pending;
        const auto push_members = [&](GroupId group, NodeId parent) {
            for (const Member member : std::views::reverse(groups[group].members)) {
                pending.emplace_back(member, parent);
            }
        };
        for (push_members(outline_.root(), {}); !pending.empty();) {
            const auto [member, parent] = pending.back();
            pending.pop_back();
            if (member.step) {
                graph_.step_nodes[member.step] =
                    graph_.nodes.add({.parent = parent, .step = member.step});
                continue;
            }
            const NodeKind kind = open[member.group] ? NodeKind::Open : NodeKind::Closed;
            graph_.group_nodes[member.group] =
                graph_.nodes.add({kind, parent, member.group, groups[member.group].begin});
            if (kind == NodeKind::Open) {
                push_members(member.group, graph_.group_nodes[member.group]);
            }
        }
        for (GroupId group(groups.size() - 2); group; --group.index) {
            if (!graph_.group_nodes[group]) {
                graph_.group_nodes[group] = graph_.group_nodes[groups[group].parent];
            }
        }
        for (StepId step(0); step < past_last_; ++step.index) {
            const NodeId shown = graph_.step_nodes[outline_.dataflow().drawn_as(step)];
            graph_.step_nodes[step] =
                shown ? shown : graph_.group_nodes[outline_.parent({.step = step})];
        }
    }

    /// The pill that `binding` shares with those of its family that belong to the node `owner`.
    NodeId family_pill(NodeKind kind, int binding, NodeId owner) {
        NodeId& pill = family_pills_[{kind, owner, families_[binding]}];
        if (!pill) {
            const Node& node = graph_.nodes[owner];
            pill = graph_.nodes.add(
                {.kind = kind, .parent = node.parent, .step = node.step, .in_family = true});
        }
        std::vector<int>& bindings = graph_.nodes[pill].bindings;
        if (const auto at = std::ranges::lower_bound(bindings, binding);
            at == bindings.end() || *at != binding) {
            bindings.insert(at, binding);
        }
        return pill;
    }

    NodeId input_pill(int binding, NodeId user) {
        return families_[binding].empty() ? inputs_[binding]
                                          : family_pill(NodeKind::Input, binding, user);
    }

    void add_operands(StepId step) {
        const NodeId to = graph_.step_nodes[step];
        const auto operands = trace_.operands(step);
        for_each_operand(trace_.call(step), [&](std::size_t slot, const Argument& argument) {
            const Feed feed = outline_.dataflow().of(operands[slot], step);
            const NodeId from = feed.input >= 0 ? input_pill(feed.input, to)
                                : feed.step     ? graph_.step_nodes[feed.step]
                                                : NodeId();
            if (!from || (feed.step && from >= to)) {
                return;
            }
            WireKind kind = WireKind::Data;
            if (argument.access == Access::Shape) {
                kind = WireKind::Shape;
            } else if (feed.step && outline_.analysis().dead[feed.step]) {
                kind = WireKind::Dead;
            } else if (argument.access == Access::Write) {
                kind = WireKind::Overwritten;
            }
            uses_.push_back({from, feed.value, kind, to, step});
        });
    }

    void add_output(int binding) {
        const Binding& row = trace_.bindings[binding];
        const Feed feed = outline_.dataflow().of(row.value, past_last_);
        const WireKind kind = outline_.is_dead(row) ? WireKind::Dead : WireKind::Data;
        NodeId from = feed.step ? graph_.step_nodes[feed.step] : NodeId();
        NodeId pill;
        if (families_[binding].empty()) {
            pill = graph_.nodes.add(
                {.kind = NodeKind::Output, .step = feed.step, .bindings = {binding}});
            outputs_[row.name] = pill;
        } else {
            pill = family_pill(NodeKind::Output, binding, from);
            graph_.nodes[pill].step = std::max(graph_.nodes[pill].step, feed.step);
        }
        if (feed.input >= 0) {
            from = input_pill(feed.input, pill);
        } else if (feed.held) {
            from = add_stub(graph_, NodeKind::Arrival, pill, {feed.held});
        }
        uses_.push_back({from, row.value, kind, pill, past_last_});
    }

    void add_way_outside(const Finding& finding) {
        if (!finding.cause || finding.cause->kind != CauseKind::Escape || !finding.cause->step) {
            return;
        }
        const StepId back = finding.cause->entry ? finding.cause->entry : finding.step;
        const NodeId from = graph_.step_nodes[finding.cause->step];
        const NodeId to = back ? graph_.step_nodes[back] : outputs_[finding.output];
        if (from < to) {
            const WireKind kind = finding.cause->certain ? WireKind::Outside : WireKind::Guessed;
            uses_.push_back({from, ValueId(), kind, to, back});
        }
    }

    void add_emphasis() {
        const StepId failure = trace_.run.failure;
        for (NodeId id = failure ? graph_.step_nodes[failure] : NodeId(); id;
             id = graph_.nodes[id].parent) {
            graph_.nodes[id].ends_run = true;
        }
        for (Wire& wire : graph_.wires) {
            wire.minor = wire.kind == WireKind::Shape ||
                         (wire.kind == WireKind::Data &&
                          std::ranges::none_of(wire.values, [&](ValueId value) {
                              return outline_.analysis().depends[value] == Depends::Input;
                          }));
        }
    }

    const Outline& outline_;
    const Trace& trace_;
    StepId past_last_;
    std::vector<std::string> families_;  ///< For each binding; empty if it has its own pill.
    std::unordered_map<int, NodeId> inputs_;
    std::unordered_map<std::string_view, NodeId> outputs_;
    std::map<std::tuple<NodeKind, NodeId, std::string>, NodeId> family_pills_;
    std::vector<Use> uses_;
    Graph graph_;
};

}  // namespace

Graph fold(const Outline& outline, const Openness& open) {
    return Folder(outline).run(open);
}

}  // namespace traceglass
