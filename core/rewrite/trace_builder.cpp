#include "core/rewrite/trace_builder.h"

namespace traceglass {

VersionId TraceBuilder::add_storage(std::int64_t size, StepId step) {
    return trace_.versions.add({.storage = StorageId(trace_.storage_count++),
                                .step = step,
                                .origin = step ? Origin::Step : Origin::Captured,
                                .size = size});
}

VersionId TraceBuilder::add_write(VersionId parent, const Window& written, std::int64_t size,
                                  StepId step) {
    return trace_.versions.add({.storage = trace_.versions[parent].storage,
                                .parent = parent,
                                .step = step,
                                .written = intern(written),
                                .size = size});
}

ValueId TraceBuilder::add_value(VersionId version, const Window& window, StepId step) {
    return trace_.values.add({version, intern(window), step});
}

StepId TraceBuilder::add_step(const Call& call, const ValueIds& operands, const ValueIds& results,
                              ScopeId scope, FrameId frame) {
    CallId& id = calls_[call];
    if (!id) {
        id = trace_.calls.add(call);
    }
    return trace_.add_step(id, scope, frame, {operands.data(), operands.size()},
                           {results.data(), results.size()});
}

WindowId TraceBuilder::intern(const Window& window) {
    WindowId& id = windows_[window];
    if (!id) {
        id = trace_.windows.add(window);
    }
    return id;
}

}  // namespace traceglass
