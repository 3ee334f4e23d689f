#include "core/analysis/verdict.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/tensor/printing.h"

namespace traceglass {
namespace {

std::string capitalized(std::string text) {
    if (!text.empty() && 'a' <= text.front() && text.front() <= 'z') {
        text.front() = static_cast<char>(text.front() - 'a' + 'A');
    }
    return text;
}

bool is_dead_output(const Finding& finding) {
    return finding.kind == FindingKind::NoInputDependence && finding.severity == Severity::Error;
}

Verdict dead_outputs(const Analysis& analysis) {
    const Finding& first = analysis.findings.front();
    const auto dead = std::ranges::count_if(analysis.findings, is_dead_output);
    Verdict verdict{.severity = Severity::Error, .detail = first.output, .step = first.step};
    verdict.headline = analysis.outputs.size() == 1
                           ? "The output does not depend on the inputs"
                           : fmt::format("{} of {} outputs {} not depend on the inputs", dead,
                                         analysis.outputs.size(), dead == 1 ? "does" : "do");
    if (dead > 1) {
        verdict.detail = "the first is " + verdict.detail;
    }
    if (first.cause) {
        // An overwrite's message starts with the name of an operator.
        const bool is_name = first.cause->kind == CauseKind::Overwrite;
        verdict.detail +=
            is_name ? ", where " + first.cause->message : ". " + capitalized(first.cause->message);
        verdict.step = first.cause->step;
    } else if (first.step) {
        verdict.detail += ". It was last written";
    }
    return verdict;
}

}  // namespace

Verdict sum_up(const Trace& trace, const Analysis& analysis) {
    const Finding* first = analysis.findings.empty() ? nullptr : &analysis.findings.front();
    if (trace.run.ending == Ending::Unfinished) {
        return {.severity = Severity::Warning,
                .headline = "The recording was cut short",
                .detail = fmt::format("it ends after {}", count_text(trace.steps.size(), "step")),
                .step = StepId(trace.steps.size() - 1)};
    }
    if (first != nullptr && first->kind == FindingKind::Exception) {
        return {Severity::Error, fmt::format("The run failed at step {}", first->step.index),
                first->message, first->step};
    }
    if (first != nullptr && is_dead_output(*first)) {
        return dead_outputs(analysis);
    }
    if (first != nullptr && first->severity != Severity::Note) {
        const auto count =
            std::ranges::count(analysis.findings, first->severity, &Finding::severity);
        const bool has_none = analysis.outputs.empty() && trace.run.ending == Ending::Returned;
        return {first->severity, count_text(count, kSeverityNames[first->severity]),
                (has_none ? "the result has no tensor outputs, and " : "") + first->message,
                first->step};
    }
    const std::size_t outputs = analysis.outputs.size();
    std::string detail =
        analysis.ignored > 0
            ? count_text(static_cast<std::int64_t>(analysis.ignored), "finding") + " ignored"
        : outputs == 0 ? "the result has no tensor outputs"
        : outputs == 2 ? "both outputs depend on the inputs"
        : outputs == 1 ? "the output depends on the inputs"
                       : fmt::format("all {} outputs depend on the inputs", outputs);
    if (trace.run.values == ValuesLevel::None && outputs > 0) {
        detail += "; with no values recorded, NaN and Inf were not looked for";
    }
    return {.headline = "No faults found", .detail = std::move(detail)};
}

}  // namespace traceglass
