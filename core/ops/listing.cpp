#include "core/ops/listing.h"

#include <ostream>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/ops/labels.h"
#include "core/trace/printable.h"

namespace traceglass {
namespace {

std::string operand_text(const Trace& trace, const ValueNames& names, ValueId value) {
    const Binding* binding = names.binding(value);
    if (binding != nullptr && binding->role != Role::Output) {
        return binding->name;
    }
    // Such a value is defined on no line of the listing, so say where it comes from.
    if (!trace.values[value].step) {
        const StepId writer = trace.producer(value);
        return writer ? fmt::format("%{}<after step {}>", value.index, writer.index)
                      : fmt::format("%{}<captured>", value.index);
    }
    return fmt::format("%{}", value.index);
}

std::string arguments_text(const Trace& trace, const ValueNames& names, StepId step) {
    const auto slot_text = [&](Slot slot) {
        return operand_text(trace, names, trace.operands(step)[slot.index]);
    };
    std::vector<std::string> parts;
    bool is_positional = true;
    for (const Argument& argument : trace.call(step).arguments) {
        is_positional = is_positional && has_tensors(argument) && argument.name != "out";
        if (is_positional) {
            parts.push_back(literal_text(argument.value, slot_text));
        } else if (!argument.value.is_none()) {
            parts.push_back(argument.name + "=" + literal_text(argument.value, slot_text));
        }
    }
    return fmt::format("{}", fmt::join(parts, ", "));
}

void write_bindings(std::ostream& out, const Trace& trace, Role role) {
    for (const Binding& binding : trace.bindings) {
        if (binding.role == role) {
            out << fmt::format("{} {} = %{} : {}\n", kRoleNames[role], printable(binding.name),
                               binding.value.index, type_name(trace.window(binding.value)));
        }
    }
}

}  // namespace

std::string step_text(const Trace& trace, const ValueNames& names, StepId step) {
    const Call& call = trace.call(step);
    std::vector<std::string> results;
    for (const ValueId result : trace.results(step)) {
        results.push_back(fmt::format("%{} : {}", result.index, type_name(trace.window(result))));
    }
    std::string text =
        fmt::format("{}{}{}({})", fmt::join(results, ", "), results.empty() ? "" : " = ",
                    qualified_name(call), arguments_text(trace, names, step));
    if (const std::string options = destination_options_text(trace, step); !options.empty()) {
        text += " with " + options;
    }
    if (!call.returned.is_none()) {
        text += " -> " + literal_text(call.returned);
    }
    if (!call.error.empty()) {
        text += " raised " + call.error;
    }
    return text;
}

void write_listing(std::ostream& out, const Trace& trace) {
    write_bindings(out, trace, Role::Input);
    const ValueNames names(trace);
    const std::size_t width = fmt::formatted_size("{}", trace.steps.size());
    Table<ScopeId, int> depths(trace.scopes.size());
    ScopeId next_scope(0);
    for (StepId step(0); step.index < trace.steps.size(); ++step.index) {
        for (; trace.scopes.contains(next_scope) && trace.scopes[next_scope].begin <= step;
             ++next_scope.index) {
            const Scope& scope = trace.scopes[next_scope];
            const int outer = scope.parent ? depths[scope.parent] : 0;
            depths[next_scope] = outer + 1;
            if (scope.begin != scope.end) {
                const std::string type = scope.type.empty() ? "" : " (" + scope.type + ")";
                out << fmt::format("{:{}}{}:\n", "", width + 2 + 2 * outer,
                                   printable(scope.name + type));
            }
        }
        const ScopeId scope = trace.steps[step].scope;
        std::string text = step_text(trace, names, step);
        if (const FrameId line = trace.line_of(step)) {
            text += "  # " + short_location(trace.frames[line]);
        }
        out << fmt::format("{:>{}}{:{}}{}\n", step.index, width, "",
                           2 + 2 * (scope ? depths[scope] : 0), printable(text));
    }
    write_bindings(out, trace, Role::Output);
}

}  // namespace traceglass
