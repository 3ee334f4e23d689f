// Everything that is concluded from a trace, computed once for all who present it.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/analysis/acceptance.h"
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
    std::size_t ignored = 0;        ///< How many findings were accepted.
    Table<ValueId, Depends> depends;
    /// The steps whose results do not depend on the inputs and lead only to dead outputs.
    Table<StepId, bool> dead;

    /// Whether the trace is complete and has no error or warning.
    bool clean() const { return !verdict.severity; }
};

/// The findings that `accepted` covers are left out, also of the verdict.
Analysis analyze(const TraceFile& file, std::span<const Acceptance> accepted = {});

}  // namespace traceglass
