#include <span>

#include <fmt/core.h>

#include "core/layout/captions.h"
#include "core/tensor/printing.h"

namespace traceglass {
namespace {

using Lines = std::vector<std::string>;

constexpr std::size_t kMaxListed = 12;

/// Adds `line(item)` for the first few items, and says how many are left.
template <typename Items, typename Line>
void add_list(Lines& lines, const Items& items, Line line) {
    for (const auto& item : std::span(items).first(std::min(items.size(), kMaxListed))) {
        lines.push_back(line(item));
    }
    if (items.size() > kMaxListed) {
        lines.push_back(fmt::format("and {} more", items.size() - kMaxListed));
    }
}

std::string value_line(const Outline& outline, ValueId value) {
    return fmt::format("{}: {}", value_name(outline, value),
                       type_name(outline.trace().window(value)));
}

void add_finding(Lines& lines, const Finding* finding) {
    if (finding != nullptr) {
        lines.push_back(fmt::format("{}: {}", kSeverityNames[finding->severity], finding->message));
        if (finding->cause) {
            lines.push_back("cause: " + finding->cause->message);
        }
    }
}

Lines describe_step(const Outline& outline, StepId step) {
    const Trace& trace = outline.trace();
    const Call& call = trace.call(step);
    const ScopeId scope = trace.steps[step].scope;
    Lines lines{qualified_name(call),
                dotted({fmt::format("step {}", step.index), scope ? trace.scopes[scope].name : "",
                        step_location(trace, step)}),
                settings_text(call)};
    add_list(lines, trace.operands(step), [&](ValueId operand) {
        const ValueId held = outline.dataflow().of(operand, step).held;
        const bool view = held && held != operand;
        return fmt::format("← {}{}", view ? "a view of " : "",
                           value_line(outline, view ? held : operand));
    });
    add_list(lines, trace.results(step),
             [&](ValueId result) { return "→ " + value_line(outline, result); });
    if (outline.analysis().dead[step]) {
        lines.emplace_back("It does not depend on the inputs, and leads only to dead outputs.");
    }
    lines.push_back(call.error);
    add_finding(lines, step == trace.run.failure ? nullptr : outline.finding_at(step));
    return lines;
}

Lines describe_group(const Outline& outline, const Node& node) {
    const Group& group = outline.groups()[node.group];
    const Scope* scope = group.scope ? &outline.trace().scopes[group.scope] : nullptr;
    Lines lines{group.kind == GroupKind::Scope ? scope->name : node.caption.title,
                dotted({scope != nullptr ? scope->type : "",
                        fmt::format("steps {}–{}", group.begin.index, group.end.index - 1)})};
    if (group.kind == GroupKind::Setup) {
        lines.back() = "Steps that do not depend on the inputs' values.";
    }
    add_finding(lines, outline.finding_at(group.flagged));
    lines.push_back(
        fmt::format("Double-click to {}.", node.kind == NodeKind::Open ? "close" : "open"));
    return lines;
}

Lines describe_pill(const Outline& outline, const Node& node) {
    const Trace& trace = outline.trace();
    const std::string_view role = node.kind == NodeKind::Input ? "input" : "output";
    Lines lines{count_text(std::ssize(node.bindings), role)};
    add_list(lines, node.bindings, [&](int binding) {
        const Binding& row = trace.bindings[binding];
        return fmt::format("{}: {}", row.name, type_name(trace.window(row.value)));
    });
    if (node.bindings.size() == 1) {
        lines.front() = role;
        add_finding(lines, outline.finding_on(trace.bindings[node.bindings.front()]));
    }
    return lines;
}

Lines describe_stub(const Outline& outline, const Node& node) {
    const bool arrival = node.kind == NodeKind::Arrival;
    Lines lines{arrival ? "From elsewhere" : "Used further on"};
    add_list(lines, node.values, [&](ValueId value) { return value_line(outline, value); });
    if (arrival && node.values.size() == 1) {
        lines.emplace_back("Click to go to its source.");
    }
    return lines;
}

}  // namespace

Lines describe(const Outline& outline, const Node& node) {
    Lines lines = node.group       ? describe_group(outline, node)
                  : node.is_pill() ? describe_pill(outline, node)
                  : node.is_stub() ? describe_stub(outline, node)
                                   : describe_step(outline, node.step);
    std::erase(lines, "");
    return lines;
}

Lines describe(const Outline& outline, const Wire& wire) {
    if (wire.leaves_trace()) {
        return {wire.label, "The data left the trace here, and came back as a constant."};
    }
    Lines lines{count_text(std::ssize(wire.values), "tensor")};
    add_list(lines, wire.values, [&](ValueId value) { return value_line(outline, value); });
    return lines;
}

}  // namespace traceglass
