// The out-of-place form of a trace: the same results from steps that write nothing.
#pragma once

#include <filesystem>
#include <vector>

#include "core/store/trace_file.h"

namespace traceglass {

/// Where the contents of a value lie in the original trace. The version is none if they do not.
struct Provenance {
    VersionId version;
    WindowId window;
    ValueId value;  ///< The original value with that version and window, if one is known.
};

struct OutOfPlace {
    Trace trace;
    Table<ValueId, Provenance> provenance;
    /// The steps of `trace` that still write: their operator has no functional counterpart, or
    /// their storage is shared in a way that no view of one tensor expresses.
    std::vector<StepId> still_in_place;
};

/// In-place and `out=` steps become their functional counterparts, and allocations that were only
/// destinations go. A write through a view becomes a scatter into a copy of its base, from which
/// later views are taken anew. Inputs and parameters are no longer changed.
OutOfPlace out_of_place(const Trace& trace);

/// Writes the out-of-place form of `file` to `path`, with contents, scopes, backtraces and source,
/// and returns the steps there that still write. It replaces an earlier trace, and throws for any
/// other file and for `file` itself.
std::vector<StepId> save_out_of_place(const TraceFile& file, const std::filesystem::path& path);

}  // namespace traceglass
