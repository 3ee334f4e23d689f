// Follows one NaN or Inf of a value back to where it was born.
#pragma once

#include <optional>
#include <vector>

#include "core/store/trace_file.h"

namespace traceglass {

struct Birth {
    double seen = 0;  ///< What the value holds.
    double born = 0;  ///< What it was at its birth.
    /// The step that made it from finite numbers. For a -inf that was written as a literal and
    /// became NaN, the step where it did. For one from outside the trace, the first step on its
    /// way, or none.
    StepId step;
    ValueId value;                ///< The first tensor that held it.
    std::optional<Dims> element;  ///< Where in that tensor, unless only statistics were recorded.
    bool is_from_outside = false;
    bool is_from_mask = false;  ///< It was a literal -inf that became NaN.
};

/// The births of the first NaN and of the first Inf of `value`. One that lay in unwritten memory is
/// left out. If only statistics were recorded, whole tensors are followed in place of elements.
std::vector<Birth> find_births(const TraceFile& file, ValueId value);

}  // namespace traceglass
