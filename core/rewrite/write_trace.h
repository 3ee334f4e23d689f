// Writing a trace that is in memory as a trace file.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <variant>
#include <vector>

#include "core/store/trace_file.h"

namespace traceglass {

/// What there is to store of a value: nothing, its elements with its window's strides, or only
/// their statistics.
using Contents = std::variant<std::monostate, Tensor, Statistics>;

/// Asks `contents_of` for each value with bytes that no earlier value has supplied, and holds one
/// tensor at a time. Replaces an earlier trace at `path`, and throws for any other file.
void write_trace(const std::filesystem::path& path, const Trace& trace,
                 std::span<const SourceLine> source,
                 const std::function<Contents(ValueId)>& contents_of);

/// Every line of source that `file` holds for its frames.
std::vector<SourceLine> all_source(const TraceFile& file);

}  // namespace traceglass
