// Running a whole trace on the engine, as recorded or on new values.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/replay/step_replay.h"

namespace traceglass {

/// New contents for the value that a REF names. They need its sizes, and a dtype that converts to
/// its own without changing an integer or a truth value.
struct Replacement {
    std::string ref;
    Tensor contents;
};

/// Something to report about one step.
struct Remark {
    StepId step;
    std::string message;
    int count = 1;  ///< For a gap, how many steps have the same reason; `step` is the first.
};

struct Replay {
    std::int64_t computed = 0;
    std::int64_t reused = 0;
    std::int64_t unavailable = 0;
    /// The steps that differ from the recording when they run on the recorded operands. Rounding
    /// that a step merely inherits is not among them.
    std::vector<Remark> mismatches;
    std::vector<Remark> broken;  ///< The escapes, branches and sizes that now come out differently.
    std::vector<Remark> gaps;    ///< Why steps were reused, or were the first to be unavailable.
    /// The time spent computing, without reading the file or comparing with the recording.
    double seconds = 0;
    std::vector<Tensor> outputs;  ///< In the trace's order; undefined if unavailable.

    bool clean() const { return unavailable == 0 && mismatches.empty() && broken.empty(); }
};

/// Each storage is freed after its last use. Throws for a replacement that does not fit, and for
/// two of one value.
Replay replay(const TraceFile& file, std::span<const Replacement> replacements = {});

}  // namespace traceglass
