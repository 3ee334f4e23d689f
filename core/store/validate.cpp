#include "core/store/validate.h"

#include <algorithm>

#include "core/tensor/error.h"

namespace traceglass {
namespace {

/// Far above any real tensor, and low enough that sums and byte counts cannot overflow.
constexpr std::int64_t kLargestExtent = std::int64_t{1} << 56;

template <typename Key>
void require(bool condition, std::string_view row, Key id, std::string_view fault) {
    if (!condition) {
        throw Error("{} {} {}", row, id.index, fault);
    }
}

template <typename Key, typename Row>
bool is_none_or_in(Key id, const Table<Key, Row>& table) {
    return !id || table.contains(id);
}

bool is_sound(const Window& window) {
    if (window.sizes.size() != window.strides.size() || window.offset < 0) {
        return false;
    }
    auto extent = static_cast<double>(window.offset);
    double count = 1;
    for (std::size_t dim = 0; dim < window.sizes.size(); ++dim) {
        if (window.sizes[dim] < 0 || window.strides[dim] < 0) {
            return false;
        }
        count *= static_cast<double>(std::max<std::int64_t>(window.sizes[dim], 1));
        extent += static_cast<double>(window.sizes[dim]) * static_cast<double>(window.strides[dim]);
    }
    return std::max(count, extent) <= static_cast<double>(kLargestExtent);
}

void check_values(Trace& trace) {
    Table<WindowId, std::int64_t> ends;
    for (const Window& window : trace.windows) {
        require(is_sound(window), "window", WindowId(ends.size()),
                "has impossible sizes or strides");
        ends.add(window.end_byte());
    }
    for (VersionId id(0); id.index < trace.versions.size(); ++id.index) {
        const Version& version = trace.versions[id];
        require(version.parent < id && is_none_or_in(version.step, trace.steps) &&
                    is_none_or_in(version.escape, trace.steps) &&
                    is_none_or_in(version.written, trace.windows),
                "version", id, "refers to a missing row");
        const StorageId storage = version.parent ? trace.versions[version.parent].storage
                                                 : StorageId(trace.storage_count++);
        require(version.storage == storage, "version", id, "is on the wrong storage");
        require(version.size >= (version.written ? ends[version.written] : 0) &&
                    version.size <= kLargestExtent,
                "version", id, "has an impossible size");
    }
    for (ValueId id(0); id.index < trace.values.size(); ++id.index) {
        const Value& value = trace.values[id];
        require(trace.versions.contains(value.version) && trace.windows.contains(value.window),
                "value", id, "refers to a missing row");
        require(ends[value.window] <= trace.versions[value.version].size, "value", id,
                "reaches outside its storage");
    }
}

void check_steps(Trace& trace) {
    Table<CallId, std::size_t> slot_counts;
    for (const Call& call : trace.calls) {
        std::size_t count = 0;
        for_each_operand(call, [&](std::size_t slot, const Argument&) {
            require(slot == count++, "call", CallId(slot_counts.size()), "misnumbers its operands");
        });
        slot_counts.add(count);
    }
    for (StepId id(0); id.index < trace.steps.size(); ++id.index) {
        const Step& step = trace.steps[id];
        require(trace.calls.contains(step.call) && is_none_or_in(step.scope, trace.scopes) &&
                    is_none_or_in(step.frame, trace.frames) && step.forward < id,
                "step", id, "refers to a missing row");
        require(step.operand_count == slot_counts[step.call], "step", id, "does not fit its call");
        for (const ValueId result : trace.results(id)) {
            require(trace.values.contains(result) && trace.version(result).step <= id &&
                        (!trace.values[result].step || trace.values[result].step == id),
                    "step", id, "has an impossible result");
            trace.values[result].step = id;
        }
    }
    for (StepId id(0); id.index < trace.steps.size(); ++id.index) {
        for (const ValueId operand : trace.operands(id)) {
            require(trace.values.contains(operand) && trace.producer(operand) < id, "step", id,
                    "has an impossible operand");
        }
    }
}

void check_scopes(Trace& trace) {
    const StepId past_last(trace.steps.size());
    StepId latest(0);
    for (ScopeId id(0); id.index < trace.scopes.size(); ++id.index) {
        const Scope& scope = trace.scopes[id];
        require(scope.parent < id && latest <= scope.begin && scope.begin <= past_last, "scope", id,
                "is out of order");
        latest = scope.begin;
    }
    for (StepId id(0); id < past_last; ++id.index) {
        if (const ScopeId scope = trace.steps[id].scope) {
            require(trace.scopes[scope].begin <= id, "step", id, "precedes its scope");
            trace.scopes[scope].end = StepId(id.index + 1);
        }
    }
    for (ScopeId id(trace.scopes.size() - 1); id; --id.index) {
        if (const ScopeId parent = trace.scopes[id].parent) {
            trace.scopes[parent].end = std::max(trace.scopes[parent].end, trace.scopes[id].end);
        }
    }
}

}  // namespace

void validate_and_link(Trace& trace) {
    check_values(trace);
    check_steps(trace);
    check_scopes(trace);
    for (FrameId id(0); id.index < trace.frames.size(); ++id.index) {
        require(trace.frames[id].parent < id, "frame", id, "precedes its caller");
    }
    for (const Binding& binding : trace.bindings) {
        if (!trace.values.contains(binding.value) || !binding.before ||
            binding.before.index > trace.steps.size()) {
            throw Error("the name {} refers to a missing row", binding.name);
        }
    }
    if (!is_none_or_in(trace.run.failure, trace.steps) ||
        (trace.run.ending == Ending::Raised) != static_cast<bool>(trace.run.failure)) {
        throw Error("its failing step is missing");
    }
}

}  // namespace traceglass
