// The part of a trace that some of its values need, as a trace of its own.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/rewrite/trace_builder.h"

namespace traceglass {

/// What a version becomes if its contents are at hand, so that the steps behind it are not needed.
enum class Cut : std::uint8_t { None, Input, Constant };
using CutOf = std::function<Cut(VersionId)>;

/// The steps that `values` need, in order, as far back as the cuts. The time is in proportion to
/// their number, however long the trace is.
std::vector<StepId> ancestors(const Trace& trace, std::span<const ValueId> values,
                              const CutOf& cut_of);

/// A version that was cut, and the value in the slice that covers all of it.
struct Leaf {
    VersionId source;
    ValueId value;
};

/// It has no bindings, scopes or frames.
struct Slice {
    TraceBuilder builder;
    std::vector<Leaf> inputs;     ///< The first values: placeholders, then in the order of use.
    std::vector<Leaf> constants;  ///< Each is the result of a step just before its first use.
    std::vector<ValueId> outputs;
    /// The step that each was copied from or made for; for a constant output, one past the last.
    std::vector<StepId> sources;
};

/// Copies `steps`, which are the ancestors of `outputs`. The `placeholders` stay even if they are
/// unused. Their versions must be cut as inputs, and every captured version must be cut.
Slice copy_slice(const Trace& trace, std::span<const StepId> steps,
                 std::span<const ValueId> placeholders, std::span<const ValueId> outputs,
                 const CutOf& cut_of);

/// Whether `window` shows each byte of a storage of `size` bytes exactly once.
bool covers_storage(const Window& window, std::int64_t size);

/// The call of a step through which data enters a trace.
Call constant_call();

}  // namespace traceglass
