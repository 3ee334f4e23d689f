#include "core/analysis/analysis.h"

#include <algorithm>
#include <tuple>

#include "core/analysis/findings.h"
#include "core/analysis/verdict.h"

namespace traceglass {
namespace {

std::vector<StepId> input_escapes(const Trace& trace, const Dependence& dependence) {
    std::vector<StepId> escapes;
    const auto on_input = [&](ValueId operand) { return dependence.on_input(operand); };
    for (StepId step(0); step.index < trace.steps.size(); ++step.index) {
        const Call& call = trace.call(step);
        if ((call.kind == StepKind::Escape || call.kind == StepKind::Branch) &&
            (!call.traits.internal || is_saving(call)) && call.error.empty() &&
            std::ranges::any_of(trace.operands(step), on_input)) {
            escapes.push_back(step);
        }
    }
    return escapes;
}

std::vector<Output> judge_outputs(const Subject& subject) {
    std::vector<Output> outputs;
    for (const Binding& binding : subject.trace.bindings) {
        if (binding.role != Role::Output) {
            continue;
        }
        const Sources sources = subject.dependence.sources[binding.value];
        Output output{binding.name, binding.value, subject.dependence.sets.verdict(sources)};
        for (const std::size_t input : subject.dependence.sets.inputs(sources)) {
            output.inputs.push_back(subject.trace.bindings[input].name);
        }
        outputs.push_back(std::move(output));
    }
    return outputs;
}

Table<StepId, bool> dead_steps(const Subject& subject, const Analysis& analysis) {
    enum class Leads : std::uint8_t { Nowhere, ToDead, ToLive };
    const Trace& trace = subject.trace;
    Table<StepId, Leads> leads(trace.steps.size(), Leads::Nowhere);
    const auto mark = [&](StepId step, Leads where) {
        if (step) {
            leads[step] = std::max(leads[step], where);
        }
    };
    for (const Output& output : analysis.outputs) {
        const bool is_live = output.depends == Depends::Input || output.depends == Depends::Unknown;
        mark(trace.producer(output.value), is_live ? Leads::ToLive : Leads::ToDead);
    }
    for (const Finding& finding : analysis.findings) {
        if (finding.kind == FindingKind::NoInputDependence && finding.severity == Severity::Error) {
            mark(finding.step, Leads::ToDead);
        }
    }

    Table<StepId, bool> dead(trace.steps.size());
    const auto on_input = [&](ValueId result) { return subject.dependence.on_input(result); };
    for (StepId step(trace.steps.size() - 1); step; --step.index) {
        dead[step] =
            leads[step] == Leads::ToDead && std::ranges::none_of(trace.results(step), on_input);
        if (dead[step] || leads[step] == Leads::ToLive) {
            for (const ValueId operand : trace.operands(step)) {
                mark(trace.producer(operand), leads[step]);
            }
        }
    }
    return dead;
}

}  // namespace

Analysis analyze(const TraceFile& file, std::span<const Acceptance> accepted) {
    const Trace& trace = file.trace();
    Subject subject{file, trace, trace_dependence(file)};
    subject.escapes = input_escapes(trace, subject.dependence);

    Analysis analysis;
    if (trace.run.ending != Ending::Raised) {
        analysis.outputs = judge_outputs(subject);
        find_dead_outputs(subject, analysis.outputs, analysis.findings);
        find_bad_numbers(subject, analysis.findings);
    }
    if (trace.run.ending == Ending::Returned) {
        find_unused_inputs(subject, analysis.findings);
    }
    find_exception(subject, analysis.findings);
    find_escapes(subject, analysis.findings);
    find_mutations(subject, analysis.findings);
    find_advice(subject, analysis.findings);
    analysis.ignored = std::erase_if(analysis.findings, [&](const Finding& finding) {
        return std::ranges::any_of(
            accepted, [&](const Acceptance& each) { return each.covers(trace, finding); });
    });
    std::ranges::stable_sort(analysis.findings, {}, [](const Finding& finding) {
        return std::tuple(finding.severity, finding.kind);
    });

    analysis.depends.reserve(trace.values.size());
    for (const Sources sources : subject.dependence.sources) {
        analysis.depends.add(subject.dependence.sets.verdict(sources));
    }
    analysis.dead = dead_steps(subject, analysis);
    analysis.verdict = sum_up(trace, analysis);
    return analysis;
}

}  // namespace traceglass
