#include "core/engine/pending_trace.h"

#include <algorithm>
#include <ranges>

#include "core/engine/dispatch.h"
#include "core/engine/program.h"
#include "core/tensor/error.h"

namespace traceglass::engine {
namespace {

constexpr std::int64_t kSmallestCompaction = std::int64_t{1} << 20;

std::uint64_t view_key(VersionId version, WindowId window) {
    return static_cast<std::uint64_t>(version.index) << 32U |
           static_cast<std::uint32_t>(window.index);
}

Error placeholder_error(const Window& window) {
    return Error(
        "the contents of this tensor come from a placeholder of type {}, which has none: "
        "extract_trace computes nothing, so keep to tensor operations and call the trace later",
        type_name(window));
}

}  // namespace

PendingTrace& PendingTrace::instance() {
    static PendingTrace& pending = *new PendingTrace;  // Static tensors may outlive any static.
    return pending;
}

PendingTrace::Appended PendingTrace::append(const Call& call, std::span<const Tensor> operands,
                                            std::span<const Window> windows, Mark* mark) {
    const Tensor* viewed = nullptr;
    std::vector<Tensor> results;
    for_each_operand(call, [&](std::size_t slot, const Argument& argument) {
        if (is_written(argument.access)) {
            results.push_back(operands[slot]);
        } else if (argument.access == Access::View) {
            viewed = &operands[slot];
        }
    });

    const std::scoped_lock lock(mutex_);
    compact_if_due();
    ValueIds operand_values;
    for (const Tensor& operand : operands) {
        operand_values.push_back(value_of(operand));
    }
    const StepId step = builder_.next_step();
    ValueIds result_values;
    for (const Window& window : windows) {
        if (result_values.size() < results.size()) {
            result_values.push_back(add_write(results[result_values.size()], window, mark));
        } else if (viewed) {
            results.push_back(viewed->with_window(window));
            result_values.push_back(add_value(version_of(*viewed->storage()), window, step));
        } else {
            results.push_back(add_deferred(window, step));
            result_values.push_back(value_of(results.back()));
        }
    }
    return {builder_.add_step(call, operand_values, result_values), std::move(results)};
}

BoundTrace PendingTrace::trace_of(const Tensor& tensor) {
    const std::scoped_lock lock(mutex_);
    const std::vector<ValueId> outputs = {value_of(tensor)};
    return bind(copy(ancestors(trace(), outputs, lazy_cuts()), {}, outputs, lazy_cuts()));
}

PendingTrace::Mark PendingTrace::mark() {
    const std::scoped_lock lock(mutex_);
    ++pins_;
    return {trace().storage_count};
}

void PendingTrace::roll_back(const Mark& mark) {
    const std::scoped_lock lock(mutex_);
    for (const auto& [storage, version] : std::views::reverse(mark.overwritten)) {
        hold(*storage, version);
        if (known_.contains(version)) {
            hand_over(version, *storage);
        }
    }
    --pins_;
    compact_if_due();
}

StepId PendingTrace::next_step() {
    const std::scoped_lock lock(mutex_);
    return builder_.next_step();
}

Tensor PendingTrace::add_placeholder(const Window& window) {
    const std::scoped_lock lock(mutex_);
    return add_deferred(window, {});
}

PendingTrace::Extract PendingTrace::extract(std::span<const ValueId> placeholders,
                                            std::span<const Tensor> outputs) {
    const std::scoped_lock lock(mutex_);
    std::vector<ValueId> values;
    for (const Tensor& output : outputs) {
        values.push_back(value_of(output));
    }
    const CutOf cut_of = [&, lazy = lazy_cuts()](VersionId version) {
        return known_.contains(version) ? Cut::Constant : lazy(version);
    };
    Extract extract = copy(ancestors(trace(), values, cut_of), placeholders, values, cut_of);
    if (extract.slice.inputs.size() > placeholders.size()) {
        throw Error(
            "extract_trace: the function uses a placeholder of another extract_trace, a {}",
            type_name(extract.slice.builder.trace().window(extract.slice.inputs.back().value)));
    }
    return extract;
}

ValueId PendingTrace::value_of(const Tensor& tensor) {
    const std::scoped_lock lock(mutex_);
    const VersionId version = version_of(*tensor.storage());
    const auto found = values_.find(view_key(version, builder_.intern(tensor.window())));
    return found != values_.end() ? found->second : add_value(version, tensor.window(), {});
}

void PendingTrace::fill(Storage& storage) {
    const std::scoped_lock lock(mutex_);
    if (!storage.is_deferred()) {
        return;  // Another thread was first.
    }
    const VersionId wanted = deferred_.at(&storage);
    std::vector<ValueId> outputs = {written_value(wanted)};
    const std::vector<StepId> steps = ancestors(trace(), outputs, lazy_cuts());
    // A random draw is kept even if nothing holds it, because it could not be made again.
    for (const StepId step : steps) {
        for (const ValueId result : trace().results(step)) {
            const VersionId version = trace().values[result].version;
            if (version != wanted && trace().versions[version].step == step &&
                (holders_.contains(version) || trace().call(step).traits.random)) {
                outputs.push_back(result);
            }
        }
    }
    const BoundTrace bound = trace_cache().look_up(bind(copy(steps, {}, outputs, lazy_cuts())));
    const ModeChange unseen(Mode::Unrecorded);
    const std::vector<Tensor> results = bound.trace(bound.inputs);
    for (std::size_t position = 0; position < outputs.size(); ++position) {
        const VersionId version = trace().values[outputs[position]].version;
        add_known(version, {results[position].storage()->snapshot()});
        if (const auto holder = holders_.find(version); holder != holders_.end()) {
            hand_over(version, *holder->second);
        }
    }
    compact_if_due();
}

void PendingTrace::release(Storage& storage) noexcept {
    const std::scoped_lock lock(mutex_);
    if (const auto entry = deferred_.extract(&storage)) {
        holders_.erase(entry.mapped());
    }
    if (deferred_.empty()) {
        compact_if_due();
    }
}

VersionId PendingTrace::version_of(Storage& storage) {
    if (storage.is_deferred()) {
        return deferred_.at(&storage);
    }
    // The snapshot keeps these bytes alive and unchanged, so their address identifies them.
    if (!versions_by_bytes_.contains(storage.data())) {
        add_known(builder_.add_storage(storage.size(), {}), {storage.snapshot()});
    }
    const VersionId version = versions_by_bytes_.at(storage.data());
    known_.at(version).is_literal = storage.is_literal();
    return version;
}

ValueId PendingTrace::add_value(VersionId version, const Window& window, StepId step) {
    const ValueId value = builder_.add_value(version, window, step);
    note_value(value);
    return value;
}

void PendingTrace::note_value(ValueId value) {
    values_.try_emplace(view_key(trace().values[value].version, trace().values[value].window),
                        value);
}

Tensor PendingTrace::add_deferred(const Window& window, StepId step) {
    const VersionId version = builder_.add_storage(window.end_byte(), step);
    add_value(version, window, step);
    auto storage =
        std::make_shared<Storage>(window.end_byte(), static_cast<DeferredContents&>(*this));
    hold(*storage, version);
    return {std::move(storage), window};
}

ValueId PendingTrace::add_write(const Tensor& tensor, const Window& window, Mark* mark) {
    Storage& storage = *tensor.storage();
    const VersionId parent = version_of(storage);
    if (!storage.is_deferred()) {
        // Another storage with the same bytes must not seem to be an old version of this one.
        versions_by_bytes_.erase(storage.data());
    }
    if (mark &&
        (!storage.is_deferred() || trace().versions[parent].storage.index < mark->storage_count)) {
        mark->overwritten.emplace_back(tensor.storage(), parent);
    }
    const StepId step = builder_.next_step();
    const VersionId version =
        builder_.add_write(parent, window, std::max(storage.size(), window.end_byte()), step);
    hold(storage, version);
    tensor.set_window(window);
    return add_value(version, window, step);
}

void PendingTrace::hold(Storage& storage, VersionId version) {
    storage.defer(*this);
    holders_.erase(std::exchange(deferred_[&storage], version));
    holders_[version] = &storage;
}

void PendingTrace::add_known(VersionId version, Known known) {
    known_bytes_ += known.contents->size();
    versions_by_bytes_[known.contents->data()] = version;
    known_[version] = std::move(known);
}

void PendingTrace::hand_over(VersionId version, Storage& storage) {
    holders_.erase(version);
    deferred_.erase(&storage);
    // Once it has its bytes, another thread may destroy the storage without waiting for the lock.
    storage.share(*known_.at(version).contents->snapshot());
}

CutOf PendingTrace::lazy_cuts() const {
    return [this](VersionId version) {
        if (const auto known = known_.find(version); known != known_.end()) {
            return known->second.is_literal ? Cut::Constant : Cut::Input;
        }
        return trace().versions[version].step ? Cut::None : Cut::Input;
    };
}

// The value through which a step made `version`.
ValueId PendingTrace::written_value(VersionId version) const {
    const StepId step = trace().versions[version].step;
    for (ValueId value = step ? trace().results(step).front() : ValueId(0);; ++value.index) {
        if (trace().values[value].version == version) {
            return value;
        }
    }
}

PendingTrace::Extract PendingTrace::copy(std::span<const StepId> steps,
                                         std::span<const ValueId> placeholders,
                                         std::span<const ValueId> outputs,
                                         const CutOf& cut_of) const {
    Extract extract{copy_slice(trace(), steps, placeholders, outputs, cut_of)};
    for (const Leaf& leaf : extract.slice.constants) {
        extract.constants.push_back(known_.at(leaf.source).contents);
    }
    return extract;
}

BoundTrace PendingTrace::bind(Extract extract) const {
    std::vector<Tensor> inputs;
    for (const Leaf& leaf : extract.slice.inputs) {
        const Window& window = extract.slice.builder.trace().window(leaf.value);
        const auto known = known_.find(leaf.source);
        if (known == known_.end()) {
            throw placeholder_error(window);
        }
        inputs.emplace_back(known->second.contents->snapshot(), window);
    }
    return {ExplicitTrace(
                Program(bound_in_order(std::move(extract.slice)), std::move(extract.constants))),
            std::move(inputs)};
}

// Waiting until the trace has doubled keeps the cost of a step constant.
void PendingTrace::compact_if_due() {
    const auto weight = [&] { return trace().steps.size() * kBytesPerStep + known_bytes_; };
    if (pins_ > 0 || (!deferred_.empty() && weight() < compact_at_)) {
        return;
    }
    std::vector<Storage*> storages;
    std::vector<ValueId> held;
    for (const auto& [storage, version] : deferred_) {
        storages.push_back(storage);
        held.push_back(written_value(version));
    }
    const CutOf cut_of = [&, lazy = lazy_cuts()](VersionId version) {
        return lazy(version) == Cut::None ? Cut::None : Cut::Input;
    };
    Slice slice = copy_slice(trace(), ancestors(trace(), held, cut_of), {}, held, cut_of);

    builder_ = std::move(slice.builder);
    auto known = std::exchange(known_, {});
    versions_by_bytes_ = decltype(versions_by_bytes_)();
    values_ = decltype(values_)();
    holders_ = decltype(holders_)();
    known_bytes_ = 0;
    for (ValueId value(0); trace().values.contains(value); ++value.index) {
        note_value(value);
    }
    for (const Leaf& leaf : slice.inputs) {
        if (auto entry = known.extract(leaf.source)) {
            add_known(trace().values[leaf.value].version, std::move(entry.mapped()));
        }
    }
    for (std::size_t position = 0; position < storages.size(); ++position) {
        const VersionId version = trace().values[slice.outputs[position]].version;
        deferred_[storages[position]] = version;
        holders_[version] = storages[position];
    }
    compact_at_ = 2 * weight() + kSmallestCompaction;
}

}  // namespace traceglass::engine
