#include "core/replay/replay.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <ranges>

#include "core/kernels/kernels.h"
#include "core/ops/labels.h"
#include "core/replay/machine.h"
#include "core/replay/tolerance.h"
#include "core/tensor/elements.h"
#include "core/tensor/error.h"
#include "core/trace/names.h"

namespace traceglass {
namespace {

using Clock = std::chrono::steady_clock;

// Small results are compared in batches, because reading the file after each small step would push
// the kernels out of the processor's caches.
constexpr std::int64_t kMostUncheckedBytes = 256 * 1024;
constexpr std::int64_t kResultOverhead = 256;

Tensor converted(const Tensor& tensor, ScalarType dtype) {
    Tensor result = Tensor::allocate(dtype, tensor.sizes());
    kernels::copy(result, tensor);
    return result;
}

/// The replacement's contents in the recorded dtype, on a storage that the replay may write.
Tensor fitted(const Replacement& replacement, const Window& recorded) {
    const Tensor& given = replacement.contents;
    const auto refuse = [&](std::string_view why) {
        return Error("cannot set {}, a {}, to a {}: {}", replacement.ref, type_name(recorded),
                     type_name(given.window()), why);
    };
    if (given.sizes() != recorded.sizes) {
        throw refuse("a trace holds only for the sizes that it was recorded with");
    }
    if (!is_computable(recorded.dtype) || !is_computable(given.dtype()) ||
        !recorded.is_addressable()) {
        throw refuse("the engine does not compute on that type");
    }
    Tensor fit = converted(given, recorded.dtype);
    if (!is_floating(recorded.dtype) && !is_identical(converted(fit, given.dtype()), given)) {
        throw refuse("the conversion would change its numbers");
    }
    return fit;
}

class Runner {
public:
    Runner(const TraceFile& file, std::span<const Replacement> replacements)
        : file_(file), trace_(file.trace()), machine_(file), last_use_(trace_.storage_count) {
        for (const Replacement& replacement : replacements) {
            const ValueId value = resolve_ref(trace_, replacement.ref);
            for (const auto& [due, edit] : edits_) {
                if (edit.value == value) {
                    throw Error("cannot set {}: that value is already set, as {}", replacement.ref,
                                edit.ref);
                }
            }
            edits_.insert({StepId(trace_.producer(value).index + 1),
                           {replacement.ref, value, fitted(replacement, trace_.window(value))}});
        }
        for (StepId step(0); step.index < trace_.steps.size(); ++step.index) {
            for_each_storage(step, [&](StorageId storage) { last_use_[storage] = step; });
        }
        for (const Binding& binding : trace_.bindings) {
            if (binding.role == Role::Output) {
                StepId& last = last_use_[trace_.version(binding.value).storage];
                last = std::max(last, binding.before);
                outputs_.insert({binding.before, {binding.value, outputs_.size()}});
            }
        }
        result_.outputs.resize(outputs_.size());
    }

    Replay run() && {
        const auto start = Clock::now();
        for (StepId step(0);; ++step.index) {
            apply_edits(step);
            take_outputs(step);
            if (step.index == trace_.steps.size()) {
                break;
            }
            run_step(step);
        }
        compare_queued();
        const auto spent =
            Clock::now() - start - comparing_time_ - machine_.memory().reading_time();
        result_.seconds = std::chrono::duration<double>(spent).count();
        return std::move(result_);
    }

private:
    struct Edit {
        std::string ref;
        ValueId value;
        Tensor contents;
    };

    /// A result that has yet to be compared with the recording; without a value, a step that
    /// departed from it in another way.
    struct Unchecked {
        StepId step;
        ValueId value;
        Tensor tensor;
    };

    template <typename Visit>
    void for_each_storage(StepId step, Visit visit) const {
        for (const auto values : {trace_.operands(step), trace_.results(step)}) {
            for (const ValueId value : values) {
                visit(trace_.version(value).storage);
            }
        }
    }

    void apply_edits(StepId step) {
        for (; !edits_.empty() && edits_.begin()->first == step; edits_.erase(edits_.begin())) {
            compare_queued();
            const Edit& edit = edits_.begin()->second;
            Memory& memory = machine_.memory();
            if (Region(trace_.window(edit.value)).packed_size() >=
                edit.contents.numel() * element_size(edit.contents.dtype())) {
                memory.put(edit.value, edit.contents, Standing::Changed);
                continue;
            }
            // Elements that share memory, as after `expand`, can only take one number.
            Window distinct = trace_.window(edit.value);
            Window given = edit.contents.window();
            for (std::int64_t dim = 0; dim < distinct.rank(); ++dim) {
                if (distinct.strides[dim] == 0) {
                    distinct = distinct.narrow(dim, 0, 1);
                    given = given.narrow(dim, 0, 1);
                }
            }
            const Tensor held = memory.get(edit.value, false);
            kernels::copy(held.with_window(distinct), edit.contents.with_window(given));
            memory.mark(edit.value, Standing::Changed);
            if (!is_identical(held, edit.contents)) {
                throw Error(
                    "cannot set {}: its elements shared memory when it was recorded, as after "
                    "expand(), so they cannot differ",
                    edit.ref);
            }
        }
    }

    void take_outputs(StepId step) {
        for (; !outputs_.empty() && outputs_.begin()->first == step;
             outputs_.erase(outputs_.begin())) {
            const auto [value, position] = outputs_.begin()->second;
            const Tensor tensor = machine_.memory().get(value, true);
            const bool may_change = step.index < trace_.steps.size();
            result_.outputs[position] =
                tensor.defined() && may_change ? contiguous_copy(tensor) : tensor;
        }
    }

    void run_step(StepId step) {
        const auto overwrites = [&](ValueId result) {
            return trace_.version(result).step == step && trace_.version(result).parent &&
                   is_queued(trace_.version(result).storage);
        };
        if (std::ranges::any_of(trace_.results(step), overwrites)) {
            compare_queued();
        }
        const Execution execution = machine_.run(step);
        ++(execution.outcome == Outcome::Computed ? result_.computed
           : execution.outcome == Outcome::Reused ? result_.reused
                                                  : result_.unavailable);
        if (!execution.reason.empty()) {
            const auto [entry, is_new] = gaps_.try_emplace(execution.reason, result_.gaps.size());
            if (is_new) {
                result_.gaps.push_back({step, execution.reason, 0});
            }
            ++result_.gaps[entry->second].count;
        }

        const Call& call = trace_.call(step);
        const bool lets_data_out = (call.kind == StepKind::Escape && !call.traits.internal) ||
                                   call.kind == StepKind::Branch;
        if (!execution.follows_change && (execution.ran_kernel || !execution.departure.empty())) {
            queue_comparison(step, execution);
        } else if ((lets_data_out || execution.resized) && !execution.departure.empty()) {
            result_.broken.push_back({step, label(call) + " " + execution.departure});
        }
        for_each_storage(step, [&](StorageId storage) {
            if (last_use_[storage] == step) {
                machine_.memory().release(storage);
            }
        });
    }

    bool is_queued(StorageId storage) const {
        return std::ranges::any_of(unchecked_ | std::views::reverse, [&](const Unchecked& result) {
            return result.value && trace_.version(result.value).storage == storage;
        });
    }

    void queue_comparison(StepId step, const Execution& execution) {
        for (const ValueId result : trace_.results(step)) {
            unchecked_.push_back({step, result, machine_.memory().get(result, true)});
            unchecked_bytes_ += kResultOverhead + trace_.version(result).size;
        }
        if (!execution.departure.empty()) {
            unchecked_.push_back({step});
        }
        if (unchecked_bytes_ > kMostUncheckedBytes) {
            compare_queued();
        }
    }

    /// A result that differs may only have inherited rounding, so its step is run again alone.
    void compare_queued() {
        const auto start = Clock::now();
        StepId judged;
        for (const auto& [step, value, tensor] : unchecked_) {
            if (step != judged && (!value || find_difference(file_, step, value, tensor))) {
                judged = step;
                if (const ReplayedStep alone = replay_step(file_, step); alone.mismatch) {
                    result_.mismatches.push_back({step, alone.difference});
                }
            }
        }
        comparing_time_ += Clock::now() - start;
        unchecked_.clear();
        unchecked_bytes_ = 0;
    }

    const TraceFile& file_;
    const Trace& trace_;
    Machine machine_;
    Table<StorageId, StepId> last_use_;
    /// Both by the step before which they are due.
    std::multimap<StepId, Edit> edits_;
    std::multimap<StepId, std::pair<ValueId, std::size_t>> outputs_;
    std::map<std::string, std::size_t> gaps_;
    std::vector<Unchecked> unchecked_;
    std::int64_t unchecked_bytes_ = 0;
    Clock::duration comparing_time_{};
    Replay result_;
};

}  // namespace

Replay replay(const TraceFile& file, std::span<const Replacement> replacements) {
    if (file.trace().run.values == ValuesLevel::None && !file.trace().steps.empty()) {
        throw Error("{} cannot be replayed: it was recorded with values=\"none\"",
                    file.path().string());
    }
    return Runner(file, replacements).run();
}

}  // namespace traceglass
