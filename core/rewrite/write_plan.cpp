#include "core/rewrite/write_plan.h"

#include <algorithm>

#include "core/kernels/kernels.h"
#include "core/tensor/error.h"
#include "core/tensor/region.h"

namespace traceglass {
namespace {

ByteRange join(ByteRange a, ByteRange b) {
    return a.empty()   ? b
           : b.empty() ? a
                       : ByteRange{std::min(a.begin, b.begin), std::max(a.end, b.end)};
}

// Whether `window` shows each byte of some range once, and that range holds `range`.
bool densely_holds(const Window& window, ByteRange range) {
    const Region region(window);
    return region.is_one_run() && (range.empty() || region.hull().contains(range)) &&
           (!window.is_addressable() ||
            region.packed_size() == window.numel() * element_size(window.dtype));
}

// The dtypes of the results, if the kernels know them.
std::optional<std::vector<ScalarType>> inferred_dtypes(const Call& call,
                                                       std::span<const Window* const> operands) {
    if (!kernels::supports(call, operands)) {
        return std::nullopt;
    }
    try {
        std::vector<ScalarType> dtypes;
        for (const Window& window : kernels::infer(call, operands)) {
            dtypes.push_back(window.dtype);
        }
        return dtypes;
    } catch (const Error&) {
        return std::nullopt;  // Its shape depends on elements, or it needs its destination.
    }
}

class Planner {
public:
    explicit Planner(const Trace& trace)
        : trace_(trace),
          plan_{Table<StepId, bool>(trace.steps.size()), Table<StepId, bool>(trace.steps.size()),
                Table<VersionId, ValueId>(trace.versions.size())},
          used_from_(trace.versions.size()),
          widest_(trace.storage_count),
          is_reinterpreted_(trace.storage_count),
          is_needed_(trace.versions.size()) {
        survey();
    }

    WritePlan plan() {
        for (const Binding& binding : trace_.bindings) {
            is_needed_[trace_.values[binding.value].version] = true;
        }
        for (StepId step(0); trace_.steps.contains(step); ++step.index) {
            plan_step(step);
        }
        for (const Version& version : trace_.versions) {
            if (version.parent && !is_needed_[version.parent]) {
                const Version& parent = trace_.versions[version.parent];
                if (!parent.parent && parent.step &&
                    trace_.call(parent.step).traits.uninitialized) {
                    plan_.is_dropped[parent.step] = true;
                }
            }
        }
        return std::move(plan_);
    }

private:
    void survey() {
        for (ValueId value(0); trace_.values.contains(value); ++value.index) {
            const Window& window = trace_.window(value);
            const Version& version = trace_.version(value);
            ByteRange& used = used_from_[trace_.values[value].version];
            used = join(used, Region(window).hull());
            ValueId& widest = widest_[version.storage];
            if (window.conjugate || window.negative ||
                (widest && trace_.window(widest).dtype != window.dtype)) {
                is_reinterpreted_[version.storage] = true;
            }
            if (!widest || (!version.parent && Region(window).packed_size() >
                                                   Region(trace_.window(widest)).packed_size())) {
                widest = value;
            }
        }
        for (VersionId id(trace_.versions.size() - 1); id; --id.index) {
            const Version& version = trace_.versions[id];
            if (version.parent) {
                used_from_[version.parent] = join(used_from_[version.parent], used_from_[id]);
                // A version that only grew its storage keeps all of its parent.
                is_needed_[version.parent] = is_needed_[version.parent] || !version.written;
            }
        }
    }

    void plan_step(StepId step) {
        const std::optional<FunctionalStep> converted = functional_step(trace_, step);
        const auto results = trace_.results(step);
        const auto holds_the_rest = [&](ValueId holder, ValueId write) {
            return densely_holds(trace_.window(holder), used_from_[trace_.values[write].version]);
        };
        const auto is_surrounded = [&](ValueId write) {
            return holds_the_rest(widest_[trace_.version(write).storage], write);
        };
        // A functional call need not give the unusual strides that a destination had before.
        const auto replaces_all = [&](ValueId write) {
            return holds_the_rest(write, write) &&
                   (converted->functional.was_in_place || trace_.window(write).is_contiguous() ||
                    !is_surrounded(write));
        };
        const auto is_possible = [&](ValueId write) {
            return !is_reinterpreted_[trace_.version(write).storage] &&
                   (holds_the_rest(write, write) || is_surrounded(write));
        };
        const auto operands = trace_.operands(step);
        if (!converted || !std::ranges::all_of(results, is_possible)) {
            for (const ValueId operand : operands) {
                is_needed_[trace_.values[operand].version] = true;
            }
            return;
        }
        plan_.is_converted[step] = true;
        for (const std::size_t slot : converted->functional.slots) {
            is_needed_[trace_.values[operands[slot]].version] = true;
        }
        for (const ValueId write : results) {
            const Version& version = trace_.version(write);
            if (replaces_all(write)) {
                widest_[version.storage] = write;
            } else {
                plan_.surrounding[trace_.values[write].version] = widest_[version.storage];
                is_needed_[version.parent] = true;
            }
        }
    }

    const Trace& trace_;
    WritePlan plan_;
    Table<VersionId, ByteRange> used_from_;  ///< What is used of a version and all after it.
    Table<StorageId, ValueId> widest_;       ///< The value that holds most of it, so far.
    Table<StorageId, bool> is_reinterpreted_;
    Table<VersionId, bool> is_needed_;
};

}  // namespace

std::optional<FunctionalStep> functional_step(const Trace& trace, StepId step) {
    const auto results = trace.results(step);
    const auto is_write = [&](ValueId result) {
        return trace.version(result).step == step && trace.version(result).parent &&
               trace.version(result).written;
    };
    if (results.empty() || !std::ranges::all_of(results, is_write)) {
        return std::nullopt;
    }
    const Window& destination = trace.window(results.front());
    std::optional<FunctionalCall> functional = functional_call(trace.call(step), destination);
    if (!functional) {
        return std::nullopt;
    }
    std::vector<const Window*> operands;
    for (const std::size_t slot : functional->slots) {
        operands.push_back(&trace.window(trace.operands(step)[slot]));
    }
    if (auto dtypes = inferred_dtypes(functional->call, operands);
        dtypes && dtypes->size() == results.size()) {
        return FunctionalStep{std::move(*functional), std::move(*dtypes)};
    }
    // Without a kernel to ask, only a call that promotes nothing is sure to give these dtypes.
    if (std::ranges::any_of(operands, [&](const Window* operand) {
            return is_floating(operand->dtype) && operand->dtype != destination.dtype;
        })) {
        return std::nullopt;
    }
    FunctionalStep converted{std::move(*functional)};
    for (const ValueId result : results) {
        converted.dtypes.push_back(trace.window(result).dtype);
    }
    return converted;
}

WritePlan plan_writes(const Trace& trace) {
    return Planner(trace).plan();
}

}  // namespace traceglass
