#include "core/rewrite/out_of_place.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/rewrite/forward_reader.h"
#include "core/rewrite/trace_builder.h"
#include "core/rewrite/write_plan.h"
#include "core/rewrite/write_trace.h"
#include "core/tensor/elements.h"
#include "core/tensor/error.h"

namespace traceglass {
namespace {

/// A scatter copies its whole base. Storing each copy would make a loop of small writes quadratic,
/// so above this size one is stored only if a step or a name reads all of it.
constexpr std::int64_t kLargestScatterStored = std::int64_t{16} << 10;

/// Where a version of the original lies in the new trace.
struct Place {
    VersionId version;
    std::int64_t shift = 0;  ///< What to subtract from offsets, in elements.
    ValueId base;            ///< If a converted step made it: the result that views are taken from.
};

Window shifted(Window window, std::int64_t shift) {
    window.offset = std::max<std::int64_t>(window.offset - shift, 0);
    return window;
}

Window packed(Window window, ScalarType dtype) {
    window.strides = Window::contiguous(dtype, window.sizes).strides;
    window.dtype = dtype;
    window.offset = 0;
    return window;
}

class Rewriter {
public:
    explicit Rewriter(const Trace& old)
        : old_(old),
          plan_(plan_writes(old)),
          places_(old.versions.size()),
          aliases_(old.values.size()),
          detached_(old.values.size()),
          steps_(old.steps.size()) {}

    OutOfPlace rewrite() {
        std::vector<Binding> bindings = old_.bindings;
        std::vector<Binding*> by_time;
        by_time.reserve(bindings.size());
        for (Binding& binding : bindings) {
            by_time.push_back(&binding);
        }
        std::ranges::stable_sort(by_time, {}, &Binding::before);
        auto next = by_time.begin();
        Table<StepId, StepId> starts;
        for (StepId step(0); step.index <= old_.steps.size(); ++step.index) {
            starts.add(builder_.next_step());
            row_ = old_.steps.contains(step) ? old_.steps[step] : Step();
            for (; next != by_time.end() && (*next)->before == step; ++next) {
                (*next)->value = for_reading((*next)->value);
                (*next)->before = builder_.next_step();
            }
            if (old_.steps.contains(step) && !plan_.is_dropped[step]) {
                plan_.is_converted[step] ? convert(step) : keep(step);
            }
        }
        Trace& trace = result_.trace = std::move(builder_.trace());
        trace.bindings = std::move(bindings);
        trace.frames = old_.frames;
        trace.run = old_.run;
        trace.run.failure = copy_of(old_.run.failure);
        for (Scope scope : old_.scopes) {
            scope.begin = starts[scope.begin];
            scope.end = starts[std::max(scope.end, StepId(0))];
            trace.scopes.add(std::move(scope));
        }
        return std::move(result_);
    }

private:
    const Window& new_window(ValueId value) const { return builder_.trace().window(value); }
    StepId copy_of(StepId step) const { return step ? steps_[step] : StepId(); }

    Provenance provenance_of(ValueId old) const {
        return {old_.values[old].version, old_.values[old].window, old};
    }

    ValueId add_value(VersionId version, const Window& window, StepId step, Provenance provenance) {
        result_.provenance.add(provenance);
        return builder_.add_value(version, window, step);
    }

    // A result of the next step, on a storage of its own.
    ValueId add_result(const Window& window, Provenance provenance) {
        const StepId step = builder_.next_step();
        return add_value(builder_.add_storage(window.end_byte(), step), window, step, provenance);
    }

    StepId add_step(const Call& call, const ValueIds& operands, const ValueIds& results) {
        return builder_.add_step(call, operands, results, row_.scope, row_.frame);
    }

    // Versions that no converted step made are copied when they are first met.
    Place& place_of(VersionId id) {
        std::vector<VersionId> unmet;
        for (VersionId at = id; at && !places_[at].version; at = old_.versions[at].parent) {
            unmet.push_back(at);
        }
        for (const VersionId at : std::views::reverse(unmet)) {
            copy_version(at);
        }
        return places_[id];
    }

    void copy_version(VersionId id) {
        Trace& trace = builder_.trace();
        Version row = old_.versions[id];
        row.step = copy_of(row.step);
        row.escape = copy_of(row.escape);
        if (row.parent) {
            const Place& parent = places_[row.parent];
            places_[id].shift = parent.shift;
            row.parent = parent.version;
            row.storage = trace.versions[parent.version].storage;
            // A version that only grew its storage has the step of its parent.
            row.step = row.written ? row.step : trace.versions[parent.version].step;
        } else {
            row.storage = StorageId(trace.storage_count++);
        }
        if (row.written) {
            row.written = builder_.intern(shifted(old_.windows[row.written], places_[id].shift));
        }
        places_[id].version = trace.versions.add(row);
    }

    // The value that shares its storage with the other views of the same version.
    ValueId alias_of(ValueId old) {
        ValueId& alias = aliases_[old];
        if (alias) {
            return alias;
        }
        const Place& place = place_of(old_.values[old].version);
        const Window window = shifted(old_.window(old), place.shift);
        if (!place.base) {
            return alias = add_value(place.version, window, {}, provenance_of(old));
        }
        if (window == new_window(place.base)) {
            return alias = place.base;
        }
        alias = add_value(place.version, window, builder_.next_step(), provenance_of(old));
        add_step(view_call(new_window(place.base), window), {place.base}, {alias});
        return alias;
    }

    ValueId for_reading(ValueId old) {
        const ValueId value = detached_[old] ? detached_[old] : alias_of(old);
        result_.provenance[value] = provenance_of(old);
        return value;
    }

    void keep(StepId step) {
        Call call = without_changing_view(old_.call(step));
        const auto old_operands = old_.operands(step);
        ValueIds operands;
        bool writes = false;
        for_each_operand(call, [&](std::size_t slot, const Argument& argument) {
            // The offset in `as_strided_scatter` and its kin is into the operand's own storage.
            const bool only_reads = argument.access == Access::Read && !old_.is_view(step) &&
                                    !call.find("storage_offset");
            operands.push_back(only_reads ? for_reading(old_operands[slot])
                                          : alias_of(old_operands[slot]));
            writes = writes || is_written(argument.access);
        });
        for (Argument& argument : call.arguments) {
            const auto* offset = argument.value.as<std::int64_t>();
            if (offset && argument.name == "storage_offset" && !operands.empty()) {
                argument.value = *offset - place_of(old_.values[old_operands[0]].version).shift;
            }
        }
        const StepId copy = steps_[step] = builder_.next_step();
        ValueIds results;
        for (const ValueId old : old_.results(step)) {
            const Place& place = place_of(old_.values[old].version);
            aliases_[old] = add_value(place.version, shifted(old_.window(old), place.shift), copy,
                                      provenance_of(old));
            results.push_back(aliases_[old]);
        }
        add_step(call, operands, results);
        if (writes && call.error.empty()) {
            result_.still_in_place.push_back(copy);
        }
    }

    void convert(StepId step) {
        const auto [functional, dtypes] = *functional_step(old_, step);
        ValueIds operands;
        for (const std::size_t slot : functional.slots) {
            operands.push_back(for_reading(old_.operands(step)[slot]));
        }
        const auto writes = old_.results(step);
        ValueIds results;
        for (std::size_t at = 0; at < writes.size(); ++at) {
            results.push_back(dtypes[at] == old_.window(writes[at]).dtype
                                  ? add_written(writes[at])
                                  : add_result(packed(old_.window(writes[at]), dtypes[at]), {}));
        }
        steps_[step] = add_step(functional.call, operands, results);
        for (std::size_t at = 0; at < writes.size(); ++at) {
            ValueId result = results[at];
            if (const ScalarType dtype = old_.window(writes[at]).dtype; dtype != dtypes[at]) {
                result = add_written(writes[at]);
                add_step({"aten::_to_copy", "", {{"self", Slot{0}}, {"dtype", dtype}}},
                         {results[at]}, {result});
            }
            put_back(writes[at], result);
        }
    }

    // The result that holds what was written.
    ValueId add_written(ValueId write) {
        const Window& window = old_.window(write);
        const bool is_part = static_cast<bool>(plan_.surrounding[old_.values[write].version]);
        return add_result(is_part ? packed(window, window.dtype) : shifted(window, window.offset),
                          provenance_of(write));
    }

    // Makes `result` stand where `write` went.
    void put_back(ValueId write, ValueId result) {
        const VersionId version = old_.values[write].version;
        const ValueId surrounding = plan_.surrounding[version];
        if (!surrounding) {
            places_[version] = {builder_.trace().values[result].version, old_.window(write).offset,
                                result};
            return;
        }
        const Window& whole = old_.window(surrounding);
        const Window window = shifted(whole, whole.offset);
        const ValueId before = base_before(version, surrounding);
        const Provenance provenance{version, old_.values[surrounding].window};
        // Between two writes of one step to a storage, nothing was recorded.
        const bool is_recorded = std::ranges::none_of(
            old_.results(old_.values[write].step),
            [&](ValueId other) { return old_.version(other).parent == version; });
        const bool is_stored = is_recorded && window.end_byte() <= kLargestScatterStored;
        const ValueId base = add_result(window, is_stored ? provenance : Provenance());
        add_step(scatter_call(window, shifted(old_.window(write), whole.offset)), {before, result},
                 {base});
        places_[version] = {builder_.trace().values[base].version, whole.offset, base};
        detached_[write] = result;
    }

    // The window of `surrounding` just before `version` was made, at the start of a storage.
    ValueId base_before(VersionId version, ValueId surrounding) {
        const VersionId parent = old_.versions[version].parent;
        const Place& place = place_of(parent);
        if (place.base) {
            return place.base;
        }
        const Window window = shifted(old_.window(surrounding), place.shift);
        const Provenance provenance{parent, old_.values[surrounding].window};
        const ValueId base = old_.values[surrounding].version == parent
                                 ? alias_of(surrounding)
                                 : add_value(place.version, window, {}, provenance);
        if (window.offset == 0) {
            return base;
        }
        const ValueId copy = add_result(shifted(window, window.offset), provenance);
        add_step({"aten::clone", "", {{"self", Slot{0}}}}, {base}, {copy});
        return copy;
    }

    const Trace& old_;
    const WritePlan plan_;
    TraceBuilder builder_;
    OutOfPlace result_;
    Step row_;  ///< The original step that is being rewritten.
    Table<VersionId, Place> places_;
    Table<ValueId, ValueId> aliases_;
    Table<ValueId, ValueId> detached_;  ///< For a write to a part: its result before the scatter.
    Table<StepId, StepId> steps_;
};

}  // namespace

OutOfPlace out_of_place(const Trace& trace) {
    return Rewriter(trace).rewrite();
}

std::vector<StepId> save_out_of_place(const TraceFile& file, const std::filesystem::path& path) {
    if (std::error_code missing; std::filesystem::equivalent(file.path(), path, missing)) {
        throw Error("{} is the trace itself; give its out-of-place form another name",
                    path.string());
    }
    OutOfPlace form = out_of_place(file.trace());
    ForwardReader reader(file);
    write_trace(path, form.trace, all_source(file), [&](ValueId value) -> Contents {
        const Provenance& from = form.provenance[value];
        if (!from.version) {
            return {};
        }
        if (const auto tensor = reader.read(from.version, file.trace().windows[from.window])) {
            // The result of a write to a part is packed.
            return tensor->strides() == form.trace.window(value).strides ? *tensor
                                                                         : contiguous_copy(*tensor);
        }
        const auto statistics = from.value ? file.recorded_statistics(from.value) : std::nullopt;
        return statistics ? Contents(*statistics) : Contents();
    });
    return std::move(form.still_in_place);
}

}  // namespace traceglass
