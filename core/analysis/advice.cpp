// The notes: what is no fault, but is worth knowing.
#include <algorithm>

#include <fmt/core.h>

#include "core/analysis/findings.h"
#include "core/analysis/line_counter.h"
#include "core/ops/labels.h"

namespace traceglass {
namespace {

bool is_dropout(const Trace& trace, StepId step) {
    const Call& call = trace.call(step);
    const FrameId frame = trace.steps[step].frame;
    return call.traits.random &&
           (call.op.find("dropout") != std::string::npos || call.find("dropout_p") != nullptr ||
            (frame && trace.frames[frame].library &&
             trace.frames[frame].function.find("dropout") != std::string::npos));
}

void note_dropout(const Trace& trace, std::vector<Finding>& findings) {
    // A run with a backward pass is training, where dropout belongs.
    if (std::ranges::any_of(trace.steps,
                            [](const Step& step) { return static_cast<bool>(step.forward); })) {
        return;
    }
    Finding note{.kind = FindingKind::ActiveDropout,
                 .severity = Severity::Note,
                 .message = "dropout is active",
                 .detail = "The results are random, and differ from those in evaluation.",
                 .help = "call eval() on the model, unless it is training",
                 .count = 0};
    for (StepId step(0); step.index < trace.steps.size(); ++step.index) {
        if (is_dropout(trace, step)) {
            (note.count++ == 0 ? note.step : note.repeats.emplace_back()) = step;
        }
    }
    if (note.count > 0) {
        findings.push_back(std::move(note));
    }
}

void note_view_writes(const Subject& subject, std::vector<Finding>& findings) {
    const Trace& trace = subject.trace;
    LineCounter lines(trace, findings);
    for (ValueId value(0); value.index < trace.values.size(); ++value.index) {
        const Version& version = trace.version(value);
        if (!trace.is_write(value) || !subject.dependence.on_input(value)) {
            continue;
        }
        const Step& step = trace.steps[version.step];
        const Window& window = trace.window(value);
        const bool is_part = window.numel() * element_size(window.dtype) < version.size;
        if (is_part && window.numel() > 0 && step.frame && !trace.frames[step.frame].library &&
            trace.call(version.step).kind == StepKind::Operator) {
            lines.add(FindingKind::ViewWrite, version.step, [&] {
                return Finding{
                    .severity = Severity::Note,
                    .message =
                        fmt::format("{} writes through a view", label(trace.call(version.step))),
                    .detail = "That is right here, but exporters often drop such a write.",
                    .help = "if the exported model differs, build the tensor with cat or where",
                    .value = value};
            });
        }
    }
}

}  // namespace

void find_advice(const Subject& subject, std::vector<Finding>& findings) {
    note_dropout(subject.trace, findings);
    note_view_writes(subject, findings);
    for (const std::string& caveat : subject.trace.caveats) {
        findings.push_back({.kind = FindingKind::RecordingLimit,
                            .severity = Severity::Note,
                            .message = caveat,
                            .detail = "This is a limit of what can be recorded.",
                            .help = "to see more, record the eager model on one thread"});
    }
}

}  // namespace traceglass
