// The findings about a run's outputs and inputs as a whole.
#include <algorithm>

#include <fmt/core.h>

#include "core/analysis/cause.h"
#include "core/analysis/findings.h"

namespace traceglass {
namespace {

std::string detail_of(Depends depends) {
    switch (depends) {
    case Depends::Unknown:
        return "It was written by code, a thread or a process that the recorder cannot see into.";
    case Depends::Random:
        return "It is random, whatever the input.";
    case Depends::Parameter:
        return "It is computed from parameters and buffers alone.";
    case Depends::Shape:
        return "It follows the shape of an input, but not its values.";
    default:
        return "It would be the same for every input.";
    }
}

std::string help_for(const Finding& finding, Depends depends) {
    if (depends == Depends::Unknown) {
        return "record the eager model, on one thread";
    }
    if (!finding.cause) {
        return "compute it from an input, or leave it out of the result";
    }
    switch (finding.cause->kind) {
    case CauseKind::Escape:
        return "keep the computation in tensor operations";
    case CauseKind::Overwrite:
        return "write into a new tensor, or return the result from before the overwrite";
    default:
        return "pass that tensor as an argument, or compute it afresh on each call";
    }
}

}  // namespace

void find_dead_outputs(const Subject& subject, const std::vector<Output>& outputs,
                       std::vector<Finding>& findings) {
    for (const Output& output : outputs) {
        if (output.depends == Depends::Input) {
            continue;
        }
        const bool is_known = output.depends != Depends::Unknown;
        const BackwardSlice slice = backward_slice(subject, output.value);
        Finding finding{.kind = FindingKind::NoInputDependence,
                        .severity = is_known ? Severity::Error : Severity::Warning,
                        .message = is_known
                                       ? fmt::format("{} does not depend on any input", output.path)
                                       : fmt::format("{} may not depend on any input", output.path),
                        .detail = detail_of(output.depends),
                        .output = output.path,
                        .step = slice.steps.empty() ? StepId() : slice.steps.front(),
                        .value = output.value,
                        .cause = is_known ? find_cause(subject, slice) : std::nullopt};
        // What is loaded again, or shares memory, may come back without any write.
        if (!finding.step && finding.cause) {
            finding.step = finding.cause->entry;
        }
        finding.help = help_for(finding, output.depends);
        findings.push_back(std::move(finding));
    }
}

void find_unused_inputs(const Subject& subject, std::vector<Finding>& findings) {
    const Trace& trace = subject.trace;
    std::vector<Sources> reached;
    for (const Binding& binding : trace.bindings) {
        if (binding.role == Role::Output) {
            reached.push_back(subject.dependence.sources[binding.value]);
        }
    }
    for (StepId step(0); step.index < trace.steps.size(); ++step.index) {
        // The program may have read a size that depends on the data, which no step shows.
        const Call& call = trace.call(step);
        if (call.kind == StepKind::Escape || call.kind == StepKind::Branch || call.traits.remote ||
            call.traits.dynamic_shape) {
            for (const ValueId operand : trace.operands(step)) {
                reached.push_back(subject.dependence.sources[operand]);
            }
        }
    }
    std::ranges::sort(reached);
    reached.erase(std::ranges::unique(reached).begin(), reached.end());

    std::vector<bool> is_used(trace.bindings.size());
    for (const Sources sources : reached) {
        // Code that the recorder cannot see may have used any input.
        if (subject.dependence.sets.has(sources, Depends::Unknown)) {
            return;
        }
        for (const std::size_t input : subject.dependence.sets.inputs(sources)) {
            is_used[input] = true;
        }
    }
    for (std::size_t at = 0; at < trace.bindings.size(); ++at) {
        const Binding& input = trace.bindings[at];
        if (input.role == Role::Input && !is_used[at] && trace.window(input.value).numel() > 0) {
            findings.push_back({.kind = FindingKind::UnusedInput,
                                .severity = Severity::Warning,
                                .message = fmt::format("the input {} is not used", input.name),
                                .detail = "Its values reach no output, escape or branch.",
                                .help = "use it, or stop passing it",
                                .value = input.value});
        }
    }
}

}  // namespace traceglass
