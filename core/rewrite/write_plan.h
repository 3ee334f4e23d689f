// Deciding how each write of a trace can be done out of place.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/rewrite/functional_calls.h"
#include "core/trace/trace.h"

namespace traceglass {

/// A step without its writes.
struct FunctionalStep {
    FunctionalCall functional;
    /// For each result, the dtype that the functional call gives, which may need a cast.
    std::vector<ScalarType> dtypes;
};

/// Nothing if the step writes nothing, or if no functional call is known to give what it wrote.
std::optional<FunctionalStep> functional_step(const Trace& trace, StepId step);

struct WritePlan {
    Table<StepId, bool> is_converted;
    /// Allocations whose memory was only ever a destination.
    Table<StepId, bool> is_dropped;
    /// For the version that a converted step made: none if nothing outside the written window is
    /// used again, and otherwise an earlier value whose window holds all that is.
    Table<VersionId, ValueId> surrounding;
};

WritePlan plan_writes(const Trace& trace);

}  // namespace traceglass
