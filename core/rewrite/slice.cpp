#include "core/rewrite/slice.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "core/tensor/region.h"

namespace traceglass {
namespace {

// The step that took `value` as a view of its version, or none.
StepId viewing_step(const Trace& trace, ValueId value) {
    const StepId step = trace.values[value].step;
    return step == trace.version(value).step ? StepId() : step;
}

// `window` if it covers its storage, and otherwise a flat window that does.
Window covering(const Window& window, std::int64_t size) {
    return covers_storage(window, size)
               ? window
               : Window::contiguous(window.dtype, {size / element_size(window.dtype)});
}

class Slicer {
public:
    Slicer(const Trace& trace, const CutOf& cut_of) : trace_(trace), cut_of_(cut_of) {}

    /// Adds the leaf under each of `values` that is cut in this way, unless it is there already.
    void add_leaves(std::span<const ValueId> values, Cut cut, StepId user = {}) {
        for (const ValueId value : values) {
            const VersionId source = trace_.values[value].version;
            if (cut_of_(source) != cut || versions_.contains(source)) {
                continue;
            }
            const std::int64_t size = trace_.versions[source].size;
            const StepId step = cut == Cut::Constant ? builder().next_step() : StepId();
            const VersionId version = versions_[source] = builder().add_storage(size, step);
            const Window window = covering(trace_.window(value), size);
            const ValueId leaf = builder().add_value(version, window, step);
            leaves_[source] = leaf;
            (step ? slice_.constants : slice_.inputs).push_back({source, leaf});
            if (step) {
                builder().add_step(constant_, {}, {leaf});
                slice_.sources.push_back(user);
            }
        }
    }

    void copy_step(StepId step) {
        add_leaves(trace_.operands(step), Cut::Constant, step);
        ValueIds operands;
        for (const ValueId operand : trace_.operands(step)) {
            operands.push_back(copy_of(operand));
        }
        ValueIds results;
        for (const ValueId result : trace_.results(step)) {
            results.push_back(copy_result(result));
        }
        builder().add_step(trace_.call(step), operands, results);
        slice_.sources.push_back(step);
    }

    Slice finish(std::span<const ValueId> outputs) {
        add_leaves(outputs, Cut::Constant, StepId(trace_.steps.size()));
        for (const ValueId output : outputs) {
            slice_.outputs.push_back(copy_of(output));
        }
        return std::move(slice_);
    }

private:
    TraceBuilder& builder() { return slice_.builder; }

    ValueId copy_of(ValueId value) {
        ValueId& copy = values_[value];
        if (!copy) {
            const VersionId source = trace_.values[value].version;
            const Window& window = trace_.window(value);
            const auto leaf = leaves_.find(source);
            copy = leaf != leaves_.end() && builder().trace().window(leaf->second) == window
                       ? leaf->second
                       : builder().add_value(versions_.at(source), window, {});
        }
        return copy;
    }

    ValueId copy_result(ValueId result) {
        const StepId step = builder().next_step();
        const VersionId source = trace_.values[result].version;
        const Window& window = trace_.window(result);
        if (viewing_step(trace_, result)) {
            return values_[result] = builder().add_value(versions_.at(source), window, step);
        }
        const Version& row = trace_.versions[source];
        const VersionId version =
            row.parent ? builder().add_write(versions_.at(row.parent), window, row.size, step)
                       : builder().add_storage(row.size, step);
        const ValueId copy = builder().add_value(version, window, step);
        // The step may be here for another of its results, while this one is read from its leaf.
        if (cut_of_(source) == Cut::None) {
            versions_[source] = version;
            values_[result] = copy;
        }
        return copy;
    }

    const Trace& trace_;
    const CutOf& cut_of_;
    const Call constant_ = constant_call();
    Slice slice_;
    std::unordered_map<VersionId, VersionId> versions_;
    std::unordered_map<VersionId, ValueId> leaves_;
    std::unordered_map<ValueId, ValueId> values_;
};

}  // namespace

std::vector<StepId> ancestors(const Trace& trace, std::span<const ValueId> values,
                              const CutOf& cut_of) {
    std::vector<StepId> steps;
    std::unordered_set<StepId> seen;
    const auto need = [&](ValueId value) {
        const bool is_cut = cut_of(trace.values[value].version) != Cut::None;
        for (const StepId step :
             {viewing_step(trace, value), is_cut ? StepId() : trace.version(value).step}) {
            if (step && seen.insert(step).second) {
                steps.push_back(step);
            }
        }
    };
    std::ranges::for_each(values, need);
    for (std::size_t next = 0; next < steps.size();) {
        std::ranges::for_each(trace.operands(steps[next++]), need);
    }
    std::ranges::sort(steps);
    return steps;
}

Slice copy_slice(const Trace& trace, std::span<const StepId> steps,
                 std::span<const ValueId> placeholders, std::span<const ValueId> outputs,
                 const CutOf& cut_of) {
    Slicer slicer(trace, cut_of);
    slicer.add_leaves(placeholders, Cut::Input);
    for (const StepId step : steps) {
        slicer.add_leaves(trace.operands(step), Cut::Input);
    }
    slicer.add_leaves(outputs, Cut::Input);
    for (const StepId step : steps) {
        slicer.copy_step(step);
    }
    return slicer.finish(outputs);
}

bool covers_storage(const Window& window, std::int64_t size) {
    return window.numel() * element_size(window.dtype) == size && window.end_byte() == size &&
           Region(window).packed_size() == size;
}

Call constant_call() {
    return {.op = "tensor", .kind = StepKind::Constant};
}

}  // namespace traceglass
