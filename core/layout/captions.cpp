#include "core/layout/captions.h"

#include <algorithm>
#include <limits>
#include <span>
#include <string_view>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/tensor/printing.h"
#include "core/trace/names.h"

namespace traceglass {
namespace {

constexpr std::size_t kMaxLineBytes = 240;
constexpr std::size_t kMaxListed = 3;
constexpr std::size_t kMaxLabelBytes = 40;

/// Makes `text` one line of bounded length, without cutting a character in two.
void tidy(std::string& text, std::size_t limit = kMaxLineBytes) {
    if (text.size() > limit) {
        while (limit > 0 && (text[limit] & 0xc0) == 0x80) {
            --limit;
        }
        text.replace(limit, std::string::npos, "…");
    }
    std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' '; }, ' ');
}

std::string_view last_part(std::string_view name) {
    return name.substr(name.rfind('.') + 1);
}

/// A scope's name within its parent. A bare number says little, so it gets the part before it.
std::string scope_name(const Trace& trace, ScopeId scope) {
    const std::string_view name = local_name(trace, scope);
    const std::string_view path = trace.scopes[scope].name;
    if (name.size() == path.size() ||
        name.find_first_not_of("0123456789") != std::string_view::npos) {
        return std::string(name);
    }
    return fmt::format("{}.{}", last_part(path.substr(0, path.size() - name.size() - 1)), name);
}

/// `weight 768×2304 · bias`: the first parameter of the highest rank with its shape, then the rest.
std::string held_text(const Outline& outline, StepId step) {
    const Trace& trace = outline.trace();
    std::vector<ValueId> held;
    for (const ValueId operand : trace.operands(step)) {
        if (const ValueId value = outline.dataflow().of(operand, step).held) {
            held.push_back(value);
        }
    }
    if (held.empty()) {
        return {};
    }
    std::ranges::stable_sort(held, std::greater(),
                             [&](ValueId value) { return trace.window(value).rank(); });
    const auto name = [&](ValueId value) {
        const int binding = outline.dataflow().binding(value);
        return std::string(binding < 0 ? "captured" : last_part(trace.bindings[binding].name));
    };
    return dotted({fmt::format("{} {}", name(held[0]), shape_text(trace.window(held[0]).sizes)),
                   held.size() == 1   ? ""
                   : held.size() == 2 ? name(held[1])
                                      : fmt::format("{} more", held.size() - 1)});
}

/// The settings but for those that the label below the step shows, or that are seldom of interest.
std::string brief_settings(Call call) {
    const Category family = category(call);
    std::erase_if(call.arguments, [&](const Argument& argument) {
        const std::string& name = argument.name;
        return name == "pin_memory" || name == "layout" || name == "half_to_float" ||
               argument.value == Literal(std::numeric_limits<std::int64_t>::max()) ||
               (name == "size" && (family == Category::Factory || family == Category::Movement)) ||
               ((name == "device" || name == "dtype") && family == Category::Factory);
    });
    return settings_text(call);
}

std::pair<Mark, std::string_view> step_mark(const Outline& outline, StepId step) {
    const Call& call = outline.trace().call(step);
    if (step == outline.trace().run.failure) {
        return {Mark::Failed, "failed"};
    }
    if (!call.error.empty()) {
        return {Mark::None, "raised, caught"};
    }
    if (call.kind == StepKind::ExternalWrite) {
        return {Mark::Escape, "unseen"};
    }
    if (call.kind == StepKind::Escape || call.kind == StepKind::Branch) {
        if (!call.traits.internal && outline.dataflow().reads_input(step)) {
            return {Mark::Escape, call.kind == StepKind::Escape ? "escape" : "branch"};
        }
    }
    for (const Argument& argument : call.arguments) {
        if (is_written(argument.access) && has_tensors(argument)) {
            return {Mark::Write, argument.access == Access::Write ? "overwrites" : "in place"};
        }
    }
    return {Mark::None, outline.analysis().dead[step] ? "dead" : ""};
}

/// The severity with which a step of a finding is shown: an escape is not itself the error.
Severity severity_at(const Outline& outline, StepId step) {
    const Severity severity = outline.finding_at(step)->severity;
    const bool escape = step_mark(outline, step).first == Mark::Escape;
    return escape ? std::max(severity, Severity::Warning) : severity;
}

Caption step_caption(const Outline& outline, StepId step) {
    const Trace& trace = outline.trace();
    const Call& call = trace.call(step);
    const auto [mark, word] = step_mark(outline, step);
    Caption caption{.title = label(call),
                    .tag = std::string(word),
                    .subtitle = held_text(outline, step),
                    .category = category(call),
                    .mark = mark,
                    .dead = outline.analysis().dead[step]};
    if (const Finding* finding = outline.finding_at(step)) {
        caption.severity = severity_at(outline, step);
        const bool constant = caption.dead && !trace.results(step).empty();
        const std::string_view verdict =
            constant ? kDependsNames[outline.analysis().depends[trace.results(step)[0]]] : "";
        caption.subtitle =
            dotted({caption.subtitle.empty() ? std::string(verdict) : caption.subtitle,
                    step_location(trace, step)});
        if (mark == Mark::Failed) {
            caption.note = call.error;
        } else if (mark != Mark::Escape && !caption.dead) {
            caption.note = finding->message;
        }
    } else if (call.kind != StepKind::Operator) {
        caption.subtitle = dotted({caption.subtitle, step_location(trace, step)});
    } else if (caption.subtitle.empty()) {
        caption.subtitle = brief_settings(call);
    }
    if (const ScopeId scope = outline.scope_drawn_as(step)) {
        std::string name = scope_name(trace, scope);
        if (!caption.tag.empty()) {
            caption.subtitle = dotted({std::move(name), caption.subtitle});
        } else if (name != caption.title) {
            caption.tag = std::move(name);
        }
    }
    return caption;
}

enum class Listed : std::uint8_t { All, Scopes };

/// The first few different things in a group: `mul, add, tanh`.
std::string contents_text(const Outline& outline, const Group* group, Listed listed) {
    const auto& groups = outline.groups();
    while (group->members[0].group && groups[group->members[0].group].kind == GroupKind::Segment) {
        group = &groups[group->members[0].group];
    }
    std::vector<std::string> names;
    for (const Member member : group->members) {
        const ScopeId scope =
            member.group ? groups[member.group].scope : outline.scope_drawn_as(member.step);
        const StepId step = member.group ? groups[member.group].begin : member.step;
        std::string name =
            scope ? scope_name(outline.trace(), scope) : label(outline.trace().call(step));
        if ((!scope && listed == Listed::Scopes) || std::ranges::find(names, name) != names.end()) {
            continue;
        }
        if (names.size() == kMaxListed) {
            names.emplace_back("…");
            break;
        }
        names.push_back(std::move(name));
    }
    return fmt::format("{}", fmt::join(names, ", "));
}

/// The category of a group that does one kind of work and otherwise only moves data.
std::optional<Category> sole_category(const Outline& outline, const Group& group) {
    std::optional<Category> sole;
    for (const Member member : group.members) {
        if (member.group) {
            return std::nullopt;
        }
        if (const Category own = category(outline.trace().call(member.step));
            own != Category::Movement) {
            if (sole && sole != own) {
                return std::nullopt;
            }
            sole = own;
        }
    }
    return sole;
}

Caption group_caption(const Outline& outline, const Node& node) {
    const Trace& trace = outline.trace();
    const Group& group = outline.groups()[node.group];
    const std::string steps = count_text(group.end.index - group.begin.index, "step");
    Caption caption{.dead = group.dead, .stacked = group.kind == GroupKind::Repeat};
    if (group.scope) {
        const std::string& type = trace.scopes[group.scope].type;
        caption.title = scope_name(trace, group.scope);
        if (caption.stacked) {
            const std::string last = scope_name(trace, group.last_scope);
            caption.title += last == caption.title ? "" : fmt::format(" … {}", last);
            caption.title += fmt::format(" ×{}", group.count);
        }
        caption.subtitle = dotted({type, steps});
        caption.tag = node.kind == NodeKind::Open && type != caption.title ? type : "";
    } else {
        caption.title = fmt::format("steps {}–{}", group.begin.index, group.end.index - 1);
        caption.subtitle = contents_text(outline, &group, Listed::All);
        std::string scopes = contents_text(outline, &group, Listed::Scopes);
        if (group.kind == GroupKind::Preamble && !scopes.empty()) {
            caption.subtitle = std::exchange(caption.title, std::move(scopes));
        }
    }
    if (node.kind == NodeKind::Open) {
        caption.subtitle.clear();
        return caption;
    }
    caption.category = sole_category(outline, group);
    caption.tag = group.dead ? "dead" : "";
    if (group.flagged) {
        const auto [mark, word] = step_mark(outline, group.flagged);
        caption.severity = severity_at(outline, group.flagged);
        // That a step writes in place is seldom what its finding is about.
        const bool explains =
            !word.empty() && (mark != Mark::Write || outline.analysis().dead[group.flagged]);
        caption.note =
            dotted({fmt::format("{}: {}", explains ? word : kSeverityNames[*caption.severity],
                                label(trace.call(group.flagged))),
                    step_location(trace, group.flagged)});
    }
    return caption;
}

/// The longest path that all the names start with: `out.cache` for `out.cache[0]`, `out.cache[1]`.
std::string_view shared_path(const Trace& trace, const std::vector<int>& bindings) {
    std::string_view path = trace.bindings[bindings.front()].name;
    for (const int binding : bindings) {
        const std::string_view name = trace.bindings[binding].name;
        const auto same = std::ranges::mismatch(path, name).in1 - path.begin();
        if (same < std::ssize(path)) {
            // A dot within brackets is part of a key.
            const std::size_t cut = path.find_last_of(".[", same);
            const std::size_t bracket = path.find_last_of("[]", cut);
            path = path.substr(0, bracket < cut && path[bracket] == '[' ? bracket : cut);
        }
    }
    return path;
}

Caption pill_caption(const Outline& outline, const Node& node) {
    const Binding& binding = outline.trace().bindings[node.bindings.front()];
    Caption caption{.title = std::string(shared_path(outline.trace(), node.bindings)),
                    .dead = outline.is_dead(binding)};
    if (const Finding* finding = outline.finding_on(binding)) {
        caption.severity = finding->severity;
    }
    if (!node.in_family) {
        caption.title = binding.name;
        for (const int other : std::span(node.bindings).subspan(1)) {
            caption.title += " = " + outline.trace().bindings[other].name;
        }
    }
    if (node.in_family && node.bindings.size() > 1) {
        caption.tag = fmt::format("×{}", node.bindings.size());
    } else if (caption.dead) {
        caption.tag = fmt::format("· {}", kDependsNames[outline.verdict(binding)->depends]);
    } else if (caption.severity && node.kind == NodeKind::Input) {
        caption.tag = "· unused";
    }
    return caption;
}

Caption stub_caption(const Outline& outline, const Node& node) {
    if (node.values.size() > 1) {
        return {.title = count_text(std::ssize(node.values), "tensor")};
    }
    const ValueId value = node.values.front();
    const StepId producer = outline.trace().producer(value);
    const bool named = outline.dataflow().binding(value) >= 0;
    const std::string origin = producer ? label(outline.trace().call(producer)) : "captured";
    return {.title = named ? value_name(outline, value)
                           : fmt::format("{} {}", origin, value_name(outline, value))};
}

std::string wire_label(const Outline& outline, const Graph& graph, const Wire& wire) {
    switch (wire.kind) {
    case WireKind::Outside:
        return "outside the trace";
    case WireKind::Guessed:
        return "outside the trace, probably";
    case WireKind::Shape:
        return "shape only";
    case WireKind::Overwritten:
        return "overwritten";
    case WireKind::Data:
    case WireKind::Dead:
        break;
    }
    if (graph.nodes[wire.from].is_stub()) {
        return {};
    }
    if (wire.values.size() > 1) {
        return count_text(std::ssize(wire.values), "tensor");
    }
    const Window& window = outline.trace().window(wire.values.front());
    const std::string shape = shape_text(window.sizes);
    // A lone number would not be taken for a shape.
    return window.dtype == ScalarType::Float && window.rank() != 1
               ? shape
               : fmt::format("{} {}", shape, dtype_name(window.dtype));
}

}  // namespace

void add_captions(const Outline& outline, Graph& graph) {
    for (NodeId id(0); graph.nodes.contains(id); ++id.index) {
        Node& node = graph.nodes[id];
        node.caption = node.group       ? group_caption(outline, node)
                       : node.is_pill() ? pill_caption(outline, node)
                       : node.is_stub() ? stub_caption(outline, node)
                                        : step_caption(outline, node.step);
        Caption& caption = node.caption;
        for (std::string* text : {&caption.title, &caption.tag, &caption.subtitle, &caption.note}) {
            tidy(*text);
        }
    }
    for (Wire& wire : graph.wires) {
        wire.label = wire_label(outline, graph, wire);
        tidy(wire.label, kMaxLabelBytes);
    }
}

std::string value_name(const Outline& outline, ValueId value) {
    const int binding = outline.dataflow().binding(value);
    return binding < 0 ? fmt::format("%{}", value.index) : outline.trace().bindings[binding].name;
}

std::string step_location(const Trace& trace, StepId step) {
    const FrameId line = trace.line_of(step);
    return line ? short_location(trace.frames[line]) : "";
}

std::string dotted(std::vector<std::string> parts) {
    std::erase(parts, "");
    return fmt::format("{}", fmt::join(parts, " · "));
}

}  // namespace traceglass
