// Follows memory that was allocated and never written to the outputs that it reaches.
#pragma once

#include <vector>

#include "core/store/trace_file.h"

namespace traceglass {

struct UnwrittenRead {
    StepId allocation;
    const Binding* output = nullptr;
};

/// Exact through views, copies, element-wise steps and indexed or masked writes. A step that
/// selects elements by a condition or an index passes such memory on only if it has nothing else to
/// pick, so a buffer whose unwritten part is masked away is not reported.
std::vector<UnwrittenRead> find_unwritten_reads(const TraceFile& file);

}  // namespace traceglass
