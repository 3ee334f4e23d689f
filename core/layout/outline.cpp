#include "core/layout/outline.h"

#include <algorithm>
#include <cctype>
#include <string>
#include <utility>

#include <boost/container_hash/hash.hpp>

#include "core/trace/names.h"

namespace traceglass {
namespace {

constexpr std::size_t kLeastRepeat = 3;
constexpr std::size_t kLeastSetup = 4;
constexpr std::size_t kSegmentLength = 32;
constexpr std::size_t kCutLeeway = 8;

std::string without_digits(std::string_view name) {
    std::string text(name);
    std::erase_if(text, [](unsigned char letter) { return std::isdigit(letter) != 0; });
    return text;
}

template <typename Map>
Map::mapped_type find_or_null(const Map& map, const typename Map::key_type& key) {
    const auto found = map.find(key);
    return found == map.end() ? nullptr : found->second;
}

/// Replaces each run of at least `least` parts that belong `together` by `fold(run)`.
template <typename Part, typename Together, typename Fold>
std::vector<Part> fold_runs(std::span<const Part> parts, std::size_t least, Together together,
                            Fold fold) {
    std::vector<Part> folded;
    while (!parts.empty()) {
        std::size_t length = 1;
        while (length < parts.size() && together(parts[length - 1], parts[length])) {
            ++length;
        }
        if (length >= least) {
            folded.push_back(fold(parts.first(length)));
        } else {
            folded.insert(folded.end(), parts.begin(), parts.begin() + length);
        }
        parts = parts.subspan(length);
    }
    return folded;
}

}  // namespace

/// A member while its group is being made.
struct Outline::Part {
    Member member;
    StepId begin;
    StepId end;
    StepId flagged;
    ScopeId scope;             ///< The scope that it stands for, if any.
    std::size_t likeness = 0;  ///< Equal for parts that do the same, whatever their tensors.
    bool dead = false;
    bool setup = false;
};

Outline::Outline(const Trace& trace, const Analysis& analysis)
    : trace_(trace),
      analysis_(analysis),
      dataflow_(trace, analysis),
      step_groups_(trace.steps.size()),
      scope_members_(trace.scopes.size()) {
    for (const Finding& finding : analysis.findings) {
        for (const StepId step : steps_of(finding)) {
            findings_.emplace(step, &finding);
        }
        for (const StepId step : finding.repeats) {
            findings_.emplace(step, &finding);
        }
        if (finding.kind == FindingKind::UnusedInput) {
            unused_inputs_.emplace(finding.value, &finding);
        }
        output_findings_.emplace(finding.output, &finding);
    }
    for (const Output& output : analysis.outputs) {
        verdicts_.emplace(output.path, &output);
    }
    // The top level, which is no scope, is at 0.
    std::vector<std::vector<Part>> parts(trace.scopes.size() + 1);
    for (StepId step(0); trace.steps.contains(step); ++step.index) {
        if (dataflow_.drawn_as(step) == step) {
            parts[trace.steps[step].scope.index + 1].push_back(step_part(step));
        }
    }
    for (ScopeId scope(trace.scopes.size() - 1); scope; --scope.index) {
        if (std::vector<Part>& own = parts[scope.index + 1]; !own.empty()) {
            const Part part = scope_part(scope, std::move(own));
            scope_members_[scope] = part.member;
            parts[trace.scopes[scope].parent.index + 1].push_back(part);
        }
    }
    scope_part({}, std::move(parts.front()));
}

GroupId Outline::parent(Member member) const {
    if (member.step) {
        return step_groups_[dataflow_.drawn_as(member.step)];
    }
    return member.group ? groups_[member.group].parent : GroupId();
}

ScopeId Outline::scope_drawn_as(StepId step) const {
    ScopeId outermost;
    for (ScopeId scope = trace_.steps[step].scope; scope && scope_members_[scope].step == step;
         scope = trace_.scopes[scope].parent) {
        outermost = scope;
    }
    return outermost;
}

const Finding* Outline::finding_at(StepId step) const {
    return find_or_null(findings_, step);
}

const Finding* Outline::finding_on(const Binding& binding) const {
    return binding.role == Role::Output ? find_or_null(output_findings_, binding.name)
                                        : find_or_null(unused_inputs_, binding.value);
}

bool Outline::is_dead(const Binding& binding) const {
    const Output* output = verdict(binding);
    return output != nullptr && output->depends != Depends::Input;
}

const Output* Outline::verdict(const Binding& output) const {
    return find_or_null(verdicts_, output.name);
}

Outline::Part Outline::step_part(StepId step) const {
    const auto results = trace_.results(step);
    const bool flagged = findings_.contains(step);
    const bool independent = std::ranges::all_of(results, [&](ValueId value) {
        return analysis_.depends[value] == Depends::Constant ||
               analysis_.depends[value] == Depends::Shape;
    });
    return {.member = {.step = step},
            .begin = step,
            .end = StepId(step.index + 1),
            .flagged = flagged ? step : StepId(),
            .likeness = std::hash<std::string>()(trace_.call(step).op),
            .dead = analysis_.dead[step],
            .setup = independent && !flagged && !analysis_.dead[step] &&
                     (!results.empty() || !dataflow_.reads_input(step))};
}

Outline::Part Outline::scope_part(ScopeId scope, std::vector<Part> parts) {
    std::ranges::sort(parts, {}, &Part::begin);
    std::size_t likeness = 0;
    // Steps without a box count towards the part after them, so that segments leave no gaps.
    StepId next = scope ? trace_.scopes[scope].begin : StepId(0);
    for (Part& part : parts) {
        boost::hash_combine(likeness, part.likeness);
        part.begin = std::exchange(next, part.end);
    }
    Part whole;
    if (scope && parts.size() == 1 && parts.front().member.step) {
        whole = parts.front();
    } else {
        if (std::ranges::any_of(parts, [](const Part& part) { return bool(part.scope); })) {
            parts = fold_setup(fold_preamble(fold_repeats(parts)));
        }
        Group group{.kind = scope ? GroupKind::Scope : GroupKind::Root,
                    .scope = scope,
                    .last_scope = scope};
        whole = add_group(std::move(group), cut(GroupKind::Segment, std::move(parts)));
    }
    if (scope) {
        boost::hash_combine(likeness, trace_.scopes[scope].type);
        boost::hash_combine(likeness, without_digits(local_name(trace_, scope)));
        whole.end = trace_.scopes[scope].end;
    }
    whole.scope = scope;
    whole.likeness = likeness;
    whole.setup = false;
    return whole;
}

Outline::Part Outline::add_group(Group group, std::span<const Part> parts) {
    const GroupId id(groups_.size());
    if (group.scope) {
        group.begin = trace_.scopes[group.scope].begin;
        group.end = trace_.scopes[group.last_scope].end;
    } else if (!parts.empty()) {
        group.begin = parts.front().begin;
        group.end = parts.back().end;
    }
    group.dead = std::ranges::all_of(parts, &Part::dead);
    // Among the steps of one finding the first is its cause, which says most about a closed box.
    const auto order = [&](StepId step) { return std::pair(finding_at(step), step); };
    for (const Part& part : parts) {
        group.members.push_back(part.member);
        (part.member.group ? groups_[part.member.group].parent : step_groups_[part.member.step]) =
            id;
        if (part.flagged && (!group.flagged || order(part.flagged) < order(group.flagged))) {
            group.flagged = part.flagged;
        }
    }
    const Group& added = groups_[groups_.add(std::move(group))];
    return {.member = {.group = id},
            .begin = added.begin,
            .end = added.end,
            .flagged = added.flagged,
            .dead = added.dead};
}

Outline::Part Outline::add_stretch(GroupKind kind, std::span<const Part> parts) {
    Group group{.kind = kind};
    if (kind == GroupKind::Repeat) {
        const auto is_scope = [](const Part& part) { return bool(part.scope); };
        const Part& first = parts.front();
        const Part& last = parts.back();
        group.scope = is_scope(first) ? first.scope : groups_[first.member.group].scope;
        group.last_scope = is_scope(last) ? last.scope : groups_[last.member.group].last_scope;
        group.count = 0;
        for (const Part& part : parts) {
            group.count += is_scope(part) ? 1 : groups_[part.member.group].count;
        }
    }
    return add_group(std::move(group), parts);
}

std::vector<Outline::Part> Outline::fold_repeats(std::span<const Part> parts) {
    const auto alike = [](const Part& a, const Part& b) {
        return a.scope && b.scope && a.likeness == b.likeness && a.dead == b.dead && !a.flagged &&
               !b.flagged;
    };
    return fold_runs(parts, kLeastRepeat, alike, [&](std::span<const Part> run) {
        return add_stretch(GroupKind::Repeat, cut(GroupKind::Repeat, {run.begin(), run.end()}));
    });
}

std::vector<Outline::Part> Outline::fold_preamble(std::vector<Part> parts) {
    const auto repeat = std::ranges::find_if(parts, [&](const Part& part) {
        return part.member.group && groups_[part.member.group].kind == GroupKind::Repeat;
    });
    const std::span<const Part> before(parts.begin(), repeat);
    if (repeat == parts.end() || before.size() < kLeastSetup ||
        repeat->begin.index - before[0].begin.index > repeat->end.index - repeat->begin.index ||
        std::ranges::any_of(before, [](const Part& part) { return part.flagged || part.dead; })) {
        return parts;
    }
    const Part preamble =
        add_stretch(GroupKind::Preamble, cut(GroupKind::Segment, {before.begin(), before.end()}));
    *parts.erase(parts.begin(), std::prev(repeat)) = preamble;
    return parts;
}

std::vector<Outline::Part> Outline::fold_setup(std::span<const Part> parts) {
    const auto both = [](const Part& a, const Part& b) { return a.setup && b.setup; };
    return fold_runs(parts, kLeastSetup, both, [&](std::span<const Part> run) {
        return add_stretch(GroupKind::Setup, cut(GroupKind::Segment, {run.begin(), run.end()}));
    });
}

/// Cuts where the fewest values pass, which in a loop is at the same point of each iteration.
std::vector<Outline::Part> Outline::cut(GroupKind kind, std::vector<Part> parts) {
    while (parts.size() > kMaxMembers) {
        std::vector<Part> stretches;
        for (std::span<const Part> rest = parts; !rest.empty();) {
            std::size_t length = rest.size();
            if (length > kSegmentLength + kCutLeeway) {
                length = kSegmentLength;
                for (std::size_t at = length - 1; at >= kSegmentLength - kCutLeeway; --at) {
                    if (dataflow_.passing(rest[at].begin) < dataflow_.passing(rest[length].begin)) {
                        length = at;
                    }
                }
            }
            stretches.push_back(add_stretch(kind, rest.first(length)));
            rest = rest.subspan(length);
        }
        parts = std::move(stretches);
    }
    return parts;
}

}  // namespace traceglass
