// Runs the steps of a trace, one at a time, on the engine's kernels.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "core/kernels/kernels.h"
#include "core/replay/memory.h"
#include "core/replay/step_replay.h"

namespace traceglass {

struct Execution {
    Outcome outcome = Outcome::Computed;
    bool ran_kernel = false;
    bool follows_change = false;  ///< An operand differs from the recording.
    bool resized = false;  ///< Its result has other sizes, because of its operands' new elements.
    /// Why it was not computed; empty if that is only because an earlier step was not.
    std::string reason;
    /// How it departs from the recording other than in its tensors: an error, or what an escape
    /// gives.
    std::string departure;
};

class Machine {
public:
    explicit Machine(const TraceFile& file) : trace_(file.trace()), memory_(file) {}

    /// Operands that no earlier call has computed are read from the trace. A random step reuses its
    /// draw. A step without a kernel reuses its result while its operands are as recorded.
    Execution run(StepId step);

    Memory& memory() { return memory_; }

private:
    struct Kernel {
        kernels::Prepared prepared;
        StepId supported;  ///< The last step on whose operands it was found to run.
    };

    Standing standing_of_operands(StepId step) const;
    bool operands_equal_recording(StepId step);
    bool gather_operands(StepId step);
    const kernels::Prepared* kernel_for(StepId step);
    bool keep_results(StepId step, Standing standing, kernels::Results& computed);

    Execution compute(StepId step, Standing standing, const kernels::Prepared& kernel);
    Execution escape(StepId step, Standing standing);
    Execution drop_out(StepId step);
    Execution reuse(StepId step, Standing standing, std::string reason);
    Execution give_up(StepId step, std::string reason);

    const Trace& trace_;
    Memory memory_;
    std::vector<Tensor> operands_;
    std::unordered_map<CallId, Kernel> kernels_;
};

}  // namespace traceglass
