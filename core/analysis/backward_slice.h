// The steps whose writes reach the elements of one value.
#pragma once

#include <vector>

#include "core/analysis/subject.h"

namespace traceglass {

/// A tensor from outside the trace, and a step that reads it.
struct OutsideUse {
    ValueId value;
    StepId step;  ///< None if no step has touched it.
};

struct BackwardSlice {
    /// Latest first, so the first is the last write to the value's elements. Views are not in it.
    std::vector<StepId> steps;
    std::vector<OutsideUse> outside;  ///< One for each storage, with its earliest use in the slice.
};

/// Exact through views, copies and overwrites. It visits only the versions of the storages on the
/// way.
BackwardSlice backward_slice(const Subject& subject, ValueId value);

}  // namespace traceglass
