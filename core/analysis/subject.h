// A trace under analysis, with the facts that several kinds of finding need.
#pragma once

#include <vector>

#include "core/analysis/dependence.h"
#include "core/store/trace_file.h"

namespace traceglass {

/// Pickling a tensor is no finding, but what is loaded again has left the trace.
inline bool is_saving(const Call& call) {
    return call.op == "Tensor.__reduce_ex__";
}

struct Subject {
    const TraceFile& file;
    const Trace& trace;
    Dependence dependence;
    /// The program's own escapes and branches on data that depends on the inputs, in order.
    std::vector<StepId> escapes;
};

}  // namespace traceglass
