// Judging whether a computed tensor differs from the recorded one by more than rounding.
#pragma once

#include <optional>
#include <string>

#include "core/store/trace_file.h"

namespace traceglass {

/// Whether the two have the same type and the same bytes in each element.
bool is_identical(const Tensor& a, const Tensor& b);

/// Says where `computed` is furthest from the recording of `result`, a result of `step`, if that is
/// more than rounding and both are there. Integers must be equal, and so must the places of NaN and
/// Inf. Other numbers may be off by a few units in the last place of the tensor's largest element,
/// and by more if the step sums.
std::optional<std::string> find_difference(const TraceFile& file, StepId step, ValueId result,
                                           const Tensor& computed);

}  // namespace traceglass
