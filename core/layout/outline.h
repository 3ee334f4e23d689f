// The hierarchy in which a trace is drawn: its steps in groups that open and close.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "core/analysis/analysis.h"
#include "core/layout/dataflow.h"

namespace traceglass {

using GroupId = Id<struct GroupTag>;

/// Either a step or a group.
struct Member {
    StepId step;
    GroupId group;
};

enum class GroupKind : std::uint8_t {
    Root,
    Scope,
    Repeat,    ///< Like sibling scopes in a row, none of which holds a finding.
    Segment,   ///< A stretch of a scope that is too long to draw at once.
    Setup,     ///< Steps between scopes that do not depend on the inputs, such as making a mask.
    Preamble,  ///< What little comes before a repeat that is the bulk of its scope: the embeddings.
};

struct Group {
    GroupKind kind = GroupKind::Scope;
    GroupId parent;
    ScopeId scope;       ///< Its scope or the first of a repeat; otherwise none.
    ScopeId last_scope;  ///< Its scope or the last of a repeat.
    int count = 1;       ///< For a repeat, its scopes.
    StepId begin;
    StepId end;
    bool dead = false;  ///< Every step in it is.
    /// The step in it that is part of the gravest finding, if any is.
    StepId flagged;
    std::vector<Member> members;  ///< In the order of the run.
};

/// It depends on the trace alone, and not on what is open. Its arguments must outlive it.
class Outline {
public:
    /// No group has more members.
    static constexpr int kMaxMembers = 64;

    Outline(const Trace& trace, const Analysis& analysis);

    const Trace& trace() const { return trace_; }
    const Analysis& analysis() const { return analysis_; }
    const Dataflow& dataflow() const { return dataflow_; }

    /// A group comes after its members, and the root is the last.
    const Table<GroupId, Group>& groups() const { return groups_; }
    GroupId root() const { return GroupId(groups_.size() - 1); }

    /// The group that `member` is directly in; none for the root and for an empty member.
    GroupId parent(Member member) const;

    /// What stands for a scope: a group, its one real step, or nothing if it has none.
    Member member(ScopeId scope) const { return scope_members_[scope]; }

    /// The outermost scope that is drawn as `step`, if any is.
    ScopeId scope_drawn_as(StepId step) const;

    /// The gravest finding that blames `step` or has it in its cause, or null.
    const Finding* finding_at(StepId step) const;

    /// The gravest finding about an input or output, or null.
    const Finding* finding_on(const Binding& binding) const;

    /// Whether `binding` is an output that does not depend on the inputs.
    bool is_dead(const Binding& binding) const;

    /// The verdict on an output; null if the analysis gives none.
    const Output* verdict(const Binding& output) const;

private:
    struct Part;

    Part step_part(StepId step) const;
    Part scope_part(ScopeId scope, std::vector<Part> parts);
    Part add_group(Group group, std::span<const Part> parts);
    Part add_stretch(GroupKind kind, std::span<const Part> parts);
    std::vector<Part> fold_repeats(std::span<const Part> parts);
    std::vector<Part> fold_preamble(std::vector<Part> parts);
    std::vector<Part> fold_setup(std::span<const Part> parts);
    std::vector<Part> cut(GroupKind kind, std::vector<Part> parts);

    const Trace& trace_;
    const Analysis& analysis_;
    Dataflow dataflow_;
    std::unordered_map<StepId, const Finding*> findings_;
    std::unordered_map<ValueId, const Finding*> unused_inputs_;
    std::unordered_map<std::string_view, const Finding*> output_findings_;
    std::unordered_map<std::string_view, const Output*> verdicts_;
    Table<GroupId, Group> groups_;
    Table<StepId, GroupId> step_groups_;
    Table<ScopeId, Member> scope_members_;
};

}  // namespace traceglass
