// Running one step again on its recorded operands, for stepping through a trace.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/store/trace_file.h"

namespace traceglass {

enum class Outcome : std::uint8_t {
    Computed,     ///< The engine ran it.
    Reused,       ///< It took its recorded result.
    Unavailable,  ///< It could be neither run nor reused.
};

struct ReplayedStep {
    Outcome outcome = Outcome::Unavailable;
    /// One per result of the step; undefined where there are no contents.
    std::vector<Tensor> results;
    bool mismatch = false;   ///< It was computed, and differs from the recording.
    std::string difference;  ///< For a mismatch, where and by how much.
    /// For the user: `re-executed, matches the recording`, `recorded: no kernel for aten::fft`.
    std::string message;
};

/// May be called from any thread. It takes as long as reading the operands and running the kernel.
ReplayedStep replay_step(const TraceFile& file, StepId step);

}  // namespace traceglass
