#include "views/workspace/selection.h"

#include <algorithm>

namespace traceglass {
namespace {

/// The gravest finding for which `matches` holds, or -1.
template <typename Predicate>
int findingWhere(const Document& document, Predicate matches) {
    const auto& findings = document.analysis.findings;
    const auto found = std::ranges::find_if(findings, matches);
    return found == findings.end() ? -1 : static_cast<int>(found - findings.begin());
}

/// The binding that a finding is about, or -1.
int bindingOf(const Trace& trace, const Finding& finding) {
    const auto found = std::ranges::find_if(trace.bindings, [&](const Binding& binding) {
        if (finding.kind == FindingKind::UnusedInput) {
            return binding.role == Role::Input && binding.value == finding.value;
        }
        // A finding may name an output and yet be about an earlier tensor, such as the first NaN.
        return binding.role == Role::Output && binding.name == finding.output &&
               (!finding.value || finding.value == binding.value);
    });
    return found == trace.bindings.end() ? -1 : static_cast<int>(found - trace.bindings.begin());
}

}  // namespace

Selection Selection::ofStep(const Document& document, StepId step) {
    const Trace& trace = document.trace();
    Selection selection{.kind = Kind::Step, .step = step};
    if (!trace.results(step).empty()) {
        selection.value = trace.results(step).front();
    } else if (!trace.operands(step).empty()) {
        selection.value = trace.operands(step).front();
    }
    selection.finding = findingWhere(document, [&](const Finding& finding) {
        return finding.step == step || std::ranges::binary_search(finding.repeats, step);
    });
    return selection;
}

Selection Selection::ofScope(const Document& document, ScopeId scope) {
    const Trace& trace = document.trace();
    const Scope& row = trace.scopes[scope];
    Selection selection{.kind = Kind::Scope, .scope = scope};
    if (row.begin < row.end) {
        selection.step = StepId(row.end.index - 1);
        selection.value = ofStep(document, selection.step).value;
    }
    return selection;
}

Selection Selection::ofBinding(const Document& document, int binding) {
    const Trace& trace = document.trace();
    const Binding& row = trace.bindings[binding];
    Selection selection{.kind = Kind::Binding,
                        .binding = binding,
                        .step = trace.producer(row.value),
                        .value = row.value};
    selection.finding = findingWhere(document, [&](const Finding& finding) {
        return row.role == Role::Output
                   ? finding.output == row.name
                   : finding.kind == FindingKind::UnusedInput && finding.value == row.value;
    });
    if (selection.finding >= 0 && document.analysis.findings[selection.finding].step) {
        selection.step = document.analysis.findings[selection.finding].step;
    }
    return selection;
}

Selection Selection::ofValue(const Document& document, ValueId value) {
    const Trace& trace = document.trace();
    if (const Binding* binding = document.names.binding(value)) {
        return ofBinding(document, static_cast<int>(binding - trace.bindings.data()));
    }
    return {.kind = Kind::Value, .step = trace.producer(value), .value = value};
}

Selection Selection::ofFinding(const Document& document, int finding) {
    const Finding& row = document.analysis.findings[finding];
    Selection selection;
    if (const int binding = bindingOf(document.trace(), row); binding >= 0) {
        selection = ofBinding(document, binding);
    } else if (row.step) {
        selection = ofStep(document, row.step);
    } else if (row.value) {
        selection = ofValue(document, row.value);
    }
    selection.finding = finding;
    selection.step = row.step ? row.step : selection.step;
    selection.value = row.value ? row.value : selection.value;
    return selection;
}

Selection Selection::ofRef(const Document& document, std::string_view ref) {
    const Trace& trace = document.trace();
    const auto named = std::ranges::find(trace.bindings, ref, &Binding::name);
    if (named != trace.bindings.end()) {
        return ofBinding(document, static_cast<int>(named - trace.bindings.begin()));
    }
    return ofValue(document, resolve_ref(trace, ref));
}

Selection Selection::initial(const Document& document) {
    const Trace& trace = document.trace();
    const auto& findings = document.analysis.findings;
    if (!findings.empty() && findings.front().severity != Severity::Note) {
        return ofFinding(document, 0);
    }
    const auto output = std::ranges::find(trace.bindings, Role::Output, &Binding::role);
    if (output != trace.bindings.end()) {
        return ofBinding(document, static_cast<int>(output - trace.bindings.begin()));
    }
    return trace.steps.empty() ? Selection() : ofStep(document, StepId(trace.steps.size() - 1));
}

}  // namespace traceglass
