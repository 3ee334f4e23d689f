#include "core/replay/step_replay.h"

#include "core/replay/machine.h"
#include "core/replay/tolerance.h"

namespace traceglass {

ReplayedStep replay_step(const TraceFile& file, StepId step) {
    const Trace& trace = file.trace();
    Machine machine(file);
    const Execution execution = machine.run(step);

    ReplayedStep replayed{.outcome = execution.outcome, .difference = execution.departure};
    for (const ValueId result : trace.results(step)) {
        const Tensor tensor = machine.memory().get(result, true);
        replayed.results.push_back(tensor);
        if (execution.ran_kernel && replayed.difference.empty()) {
            replayed.difference = find_difference(file, step, result, tensor).value_or("");
        }
    }

    replayed.mismatch = !replayed.difference.empty();
    if (execution.outcome != Outcome::Computed) {
        const bool is_reused = execution.outcome == Outcome::Reused;
        replayed.message = (is_reused ? "recorded: " : "unavailable: ") + execution.reason;
    } else if (replayed.mismatch) {
        replayed.message = "re-executed, differs from the recording: " + replayed.difference;
    } else if (execution.ran_kernel) {
        replayed.message = trace.call(step).error.empty()
                               ? "re-executed, matches the recording"
                               : "re-executed, fails as it did in the recording";
    } else if (trace.is_view(step)) {
        replayed.message = "re-executed: a view, which computes nothing";
    } else {
        // Constants, allocations and escapes have nothing to compute.
        replayed.outcome = Outcome::Reused;
        replayed.message = "recorded: it computes nothing";
    }
    return replayed;
}

}  // namespace traceglass
