// The findings about bad numbers in the outputs: unwritten memory, NaN and Inf.
#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "core/analysis/findings.h"
#include "core/analysis/line_counter.h"
#include "core/analysis/non_finite.h"
#include "core/analysis/unwritten.h"
#include "core/ops/labels.h"
#include "core/tensor/byte_map.h"

namespace traceglass {
namespace {

std::string_view name_of(double number) {
    return std::isnan(number) ? "NaN" : number > 0 ? "Inf" : "-Inf";
}

/// The forward step to blame for a birth in PyTorch's own backward code; otherwise none.
StepId forward_of(const Trace& trace, const Birth& birth) {
    const FrameId frame = birth.step ? trace.steps[birth.step].frame : FrameId();
    return frame && trace.frames[frame].library ? trace.steps[birth.step].forward : StepId();
}

Finding describe(const Trace& trace, const Birth& birth, const std::string& output) {
    const std::string holds = fmt::format("{} holds {}", output, name_of(birth.seen));
    Finding finding{.output = output, .value = birth.value, .element = birth.element};
    if (birth.is_from_outside) {
        const auto binding = std::ranges::find_if(trace.bindings, [&](const Binding& each) {
            return each.role != Role::Output &&
                   trace.version(each.value).storage == trace.version(birth.value).storage &&
                   overlap(trace.window(each.value), trace.window(birth.value));
        });
        const bool is_named = binding != trace.bindings.end();
        finding.message = fmt::format(
            "{} from {}", holds,
            is_named ? fmt::format("the {} {}", kRoleNames[binding->role], binding->name)
                     : "a tensor from outside the trace");
        finding.detail = fmt::format("It held {} before the run began.", name_of(birth.born));
        finding.help = "look at where that tensor was made or loaded";
        return finding;
    }
    const std::string op = label(trace.call(birth.step));
    if (birth.is_from_mask) {
        finding.message = fmt::format("{}, made by {} from a mask of -Inf", holds, op);
        finding.detail = "A row that is masked whole has nothing left to weigh.";
        finding.help = "keep one element of each row, or mask with a large finite number";
        return finding;
    }
    const bool is_backward = static_cast<bool>(forward_of(trace, birth));
    finding.message = fmt::format(
        "{}, born {}in {}", holds,
        std::isnan(birth.born) == std::isnan(birth.seen)
            ? ""
            : fmt::format("as {} ", name_of(birth.born)),
        is_backward ? "the backward pass of " + label(trace.call(trace.steps[birth.step].forward))
                    : op);
    finding.detail = fmt::format("Step {}, {}, made it from finite numbers.", birth.step.index, op);
    finding.help = "keep its operands within range, with a clamp, an epsilon or a wider dtype";
    return finding;
}

}  // namespace

void find_bad_numbers(const Subject& subject, std::vector<Finding>& findings) {
    const Trace& trace = subject.trace;
    LineCounter lines(trace, findings);
    const std::vector<UnwrittenRead> reads = find_unwritten_reads(subject.file);
    for (const UnwrittenRead& read : reads) {
        lines.add(FindingKind::UninitializedRead, read.allocation, [&] {
            return Finding{
                .message = fmt::format("{} holds or follows from memory that was never written",
                                       read.output->name),
                .detail =
                    fmt::format("{} leaves whatever was there, which changes from run to run.",
                                label(trace.call(read.allocation))),
                .help = "write every element before it is read, or start from zeros",
                .output = read.output->name,
                .value = read.output->value};
        });
    }
    for (const Binding& output : trace.bindings) {
        // Arithmetic on unwritten memory may overflow in one run and not in the next.
        if (output.role != Role::Output ||
            std::ranges::count(reads, &output, &UnwrittenRead::output) > 0) {
            continue;
        }
        for (const Birth& birth : find_births(subject.file, output.value)) {
            const StepId forward = forward_of(trace, birth);
            lines.add(FindingKind::NonFinite, forward ? forward : birth.step,
                      [&] { return describe(trace, birth, output.name); });
        }
    }
}

}  // namespace traceglass
