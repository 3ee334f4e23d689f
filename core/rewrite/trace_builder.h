// Putting a trace together in memory, a step at a time.
#pragma once

#include <cstdint>
#include <unordered_map>

#include <boost/container_hash/hash.hpp>

#include "core/trace/trace.h"

namespace traceglass {

using ValueIds = boost::container::small_vector<ValueId, 4>;

/// Equal calls share a row, and so do equal windows.
class TraceBuilder {
public:
    Trace& trace() { return trace_; }
    const Trace& trace() const { return trace_; }

    /// The id that the next step will get, for the versions and values that it makes.
    StepId next_step() const { return StepId(trace_.steps.size()); }

    /// The first version of a new storage: made by `step`, or captured if that is none.
    VersionId add_storage(std::int64_t size, StepId step);

    /// The version that `step` makes by writing the part `written` of `parent`.
    VersionId add_write(VersionId parent, const Window& written, std::int64_t size, StepId step);

    ValueId add_value(VersionId version, const Window& window, StepId step);

    StepId add_step(const Call& call, const ValueIds& operands, const ValueIds& results,
                    ScopeId scope = {}, FrameId frame = {});

    WindowId intern(const Window& window);

private:
    Trace trace_;
    std::unordered_map<Call, CallId, boost::hash<Call>> calls_;
    std::unordered_map<Window, WindowId, boost::hash<Window>> windows_;
};

}  // namespace traceglass
