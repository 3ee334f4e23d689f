// Finding the escape, overwrite or captured tensor behind a dead output.
#pragma once

#include <optional>

#include "core/analysis/backward_slice.h"
#include "core/analysis/subject.h"

namespace traceglass {

/// Tries, in this order: an escape whose memory or contents came back; for data that came in from
/// outside, the latest escape before it; an overwrite; a captured tensor; the latest escape before
/// the last write. Escapes that are picked for being the latest are marked as not certain.
std::optional<Cause> find_cause(const Subject& subject, const BackwardSlice& slice);

}  // namespace traceglass
