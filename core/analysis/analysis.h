// Everything that is concluded from a trace, computed once for all who present it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/analysis/finding.h"
#include "core/store/trace_file.h"

namespace traceglass {

/// The conclusion in one line, for a banner: `headline`, then `detail`, then the line of `step`.
struct Verdict {
    std::optional<Severity> severity;  ///< Nothing if the trace is clean.
    std::string headline;              ///< `1 of 3 outputs does not depend on the inputs`
    std::string detail;                ///< `out[2]. Its data left the trace through numpy()`
    StepId step;                       ///< May be none.
};

struct Analysis {
    Verdict verdict;
    std::vector<Output> outputs;
    std::vector<Finding> findings;  ///< The gravest first.
    Table<ValueId, Depends> depends;
    /// The steps whose results do not depend on the inputs and lead only to dead outputs.
    Table<StepId, bool> dead;

    /// Whether the trace is complete and has no error or warning.
    bool clean() const { return !verdict.severity; }
};

Analysis analyze(const TraceFile& file);

}  // namespace traceglass
