#include <algorithm>

#include "core/layout/fold.h"

namespace traceglass {
namespace {

/// About how many boxes, one below the other, can be read on a screen.
constexpr int kScreenful = 11;

int step_count(const Group& group) {
    return group.end.index - group.begin.index;
}

/// The groups around `step` but for the root, from the outside in.
std::vector<GroupId> groups_around(const Outline& outline, StepId step) {
    std::vector<GroupId> groups;
    for (GroupId id = outline.parent({.step = step}); id != outline.root();
         id = outline.groups()[id].parent) {
        groups.push_back(id);
    }
    std::ranges::reverse(groups);
    return groups;
}

/// How many rows are drawn from the box that holds `from` on, with a group's title as one.
int rows_from(const Outline& outline, const Openness& open, StepId from) {
    int rows = 0;
    for (std::vector<GroupId> pending{outline.root()}; !pending.empty();) {
        const Group& group = outline.groups()[pending.back()];
        pending.pop_back();
        for (const Member member : group.members) {
            if (member.group ? outline.groups()[member.group].end <= from : member.step < from) {
                continue;
            }
            ++rows;
            if (member.group && open[member.group]) {
                pending.push_back(member.group);
            }
        }
    }
    return rows;
}

/// Opens `group` if a screen then still holds all from `from` on.
bool open_if_room(const Outline& outline, GroupId group, StepId from, Openness& open) {
    if (!open[group]) {
        open[group] = true;
        open[group] = rows_from(outline, open, from) <= kScreenful;
    }
    return open[group];
}

/// A cause that is far from its dead output stays in a closed box, which names it, so that both
/// can be seen at once.
void open_finding(const Outline& outline, const Finding& finding, Openness& open) {
    std::vector<StepId> steps = steps_of(finding);
    std::ranges::sort(steps);
    for (const StepId step : steps) {
        for (const GroupId group : groups_around(outline, step)) {
            if (finding.output.empty()) {
                open[group] = true;
            } else if (!open_if_room(outline, group, steps.front(), open)) {
                break;
            }
        }
    }
}

}  // namespace

void open_around(const Outline& outline, Member member, Openness& open) {
    for (GroupId id = outline.parent(member); id; id = outline.groups()[id].parent) {
        open[id] = true;
    }
}

Openness first_openness(const Outline& outline) {
    const auto& groups = outline.groups();
    Openness open(groups.size(), false);
    GroupId top = outline.root();
    open[top] = true;
    // One closed box would say nothing.
    while (groups[top].members.size() == 1 && groups[top].members.front().group) {
        top = groups[top].members.front().group;
        open[top] = true;
    }
    const Analysis& analysis = outline.analysis();
    if (!analysis.clean() && !analysis.findings.empty()) {
        open_finding(outline, analysis.findings.front(), open);
    }

    // Then follow the bulk of the work inwards, as long as it is in one scope.
    for (bool first = true;; first = false) {
        const auto bulk = std::ranges::find_if(groups[top].members, [&](Member member) {
            return member.group && groups[member.group].kind == GroupKind::Scope &&
                   2 * step_count(groups[member.group]) > step_count(groups[top]);
        });
        if (bulk == groups[top].members.end()) {
            return open;
        }
        top = bulk->group;
        if (!open_if_room(outline, top, StepId(0), open)) {
            const bool clean = first && analysis.clean();
            open[top] = clean && std::ssize(groups[top].members) <= 2 * kScreenful;
            return open;
        }
    }
}

}  // namespace traceglass
