// The one line that sums up an analysis.
#pragma once

#include "core/analysis/analysis.h"

namespace traceglass {

/// `analysis` needs its outputs and its sorted findings.
Verdict sum_up(const Trace& trace, const Analysis& analysis);

}  // namespace traceglass
