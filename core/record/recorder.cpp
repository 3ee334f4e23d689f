#include "core/record/recorder.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <set>
#include <utility>

#include "core/ops/effects.h"
#include "core/record/storage_tracker.h"
#include "core/trace/names.h"

namespace traceglass {
namespace {

template <typename T>
using Few = boost::container::small_vector<T, 4>;

template <typename T>
std::span<const T> span_of(const Few<T>& items) {
    return {items.data(), items.size()};
}

}  // namespace

struct Recorder::State {
    State(const std::filesystem::path& path, const Run& run, DeviceReader read_device)
        : queue(path, run), capture(queue, run.values, std::move(read_device)) {}

    /// Locks the queue for one change to the trace.
    std::unique_lock<WriteQueue> begin_change() {
        drop_forgotten();
        return std::unique_lock(queue);
    }

    void drop_forgotten() {
        if (has_forgotten.load(std::memory_order_acquire)) {
            const std::lock_guard lock(forgotten_mutex);
            for (const ObjectKey storage : forgotten) {
                storages.forget(storage);
            }
            forgotten.clear();
            has_forgotten.store(false, std::memory_order_relaxed);
        }
    }

    ScopeId current_scope() const { return scopes.empty() ? ScopeId() : scopes.back(); }

    StepId add_step(OpenStep step, std::span<const ValueId> results) {
        const ScopeId unwound = std::exchange(unwound_scope, {});
        const bool is_unwound = unwound && step.call.kind == StepKind::Raise;
        latest_frame = step.frame;
        latest_result = results.empty() ? ValueId() : results.front();
        const StepId id =
            queue.add_step(std::move(step.call), is_unwound ? unwound : current_scope(), step.frame,
                           span_of(step.operands), results, step.forward);
        capture.flush();
        return id;
    }

    /// Records a step for what was written into the tensor's storage through an array or a pointer.
    void catch_up(const LiveTensor& tensor) {
        const StorageTracker::Exposure* exposure = storages.unseen_change(tensor);
        if (exposure == nullptr) {
            return;
        }
        LiveTensor changed = tensor;
        changed.window = exposure->window;
        OpenStep step{.call = {.op = "traceglass::external_write",
                               .arguments = {{"self", Slot{0}, Access::Update}},
                               .kind = StepKind::ExternalWrite,
                               .traits = {.unseen = exposure->is_to_threads}},
                      .frame = exposure->frame,
                      // What it held before cannot be read any more.
                      .operands = {storages.use(changed, Access::Shape)}};
        const ValueId result = storages.add_write(changed, queue.next_step(), step.call);
        add_step(std::move(step), {&result, 1});
    }

    WriteQueue queue;
    Capture capture;
    StorageTracker storages{queue, capture};
    UniqueNames names;
    std::set<std::string> caveats;
    std::vector<ScopeId> scopes;
    ScopeId unwound_scope;
    FrameId latest_frame;
    ValueId latest_result;
    bool has_exposures = false;

    std::mutex forgotten_mutex;
    std::vector<ObjectKey> forgotten;
    std::atomic<bool> has_forgotten = false;
};

Recorder::Recorder(const std::filesystem::path& path, const Run& run, DeviceReader read_device)
    : state_(std::make_unique<State>(path, run, std::move(read_device))) {}

Recorder::~Recorder() = default;

FrameId Recorder::add_frame(Frame frame) {
    const auto change = state_->begin_change();
    return state_->queue.add_frame(std::move(frame));
}

void Recorder::add_source(SourceLine line) {
    const auto change = state_->begin_change();
    state_->queue.add_source(std::move(line));
}

void Recorder::enter_scope(std::string name, std::string type) {
    const auto change = state_->begin_change();
    state_->unwound_scope = {};
    state_->scopes.push_back(state_->queue.add_scope(
        {state_->current_scope(), std::move(name), std::move(type), state_->queue.next_step()}));
}

void Recorder::leave_scope() {
    if (!state_->scopes.empty()) {
        state_->scopes.pop_back();
    }
}

ValueId Recorder::bind(Role role, const std::string& name, const LiveTensor& tensor) {
    const auto change = state_->begin_change();
    state_->catch_up(tensor);
    const ValueId value = state_->storages.use(tensor, Access::Read);
    // A tensor from outside was what its name says all along, even if it was used before.
    const bool from_start = role != Role::Output && state_->storages.is_untouched(tensor);
    state_->queue.add_binding({role, state_->names.claim(name), value,
                               from_start ? StepId(0) : state_->queue.next_step()});
    state_->capture.flush();
    return value;
}

OpenStep Recorder::begin_step(Call call, std::span<const LiveTensor> operands, FrameId frame) {
    Few<const Window*> windows;
    for (const LiveTensor& operand : operands) {
        windows.push_back(&operand.window);
    }
    refine_effects(call, span_of(windows));

    const auto change = state_->begin_change();
    if (state_->has_exposures) {
        for (const LiveTensor& operand : operands) {
            state_->catch_up(operand);
        }
    }
    OpenStep step{std::move(call), frame};
    for_each_operand(step.call, [&](std::size_t slot, const Argument& argument) {
        step.operands.push_back(state_->storages.use(operands[slot], argument.access));
    });
    state_->capture.flush();
    return step;
}

StepId Recorder::end_step(OpenStep step, std::span<const LiveTensor> returned,
                          std::span<const LiveTensor> written) {
    const auto change = state_->begin_change();
    const StepId id = state_->queue.next_step();
    Few<ValueId> writes;
    for (const LiveTensor& tensor : written) {
        writes.push_back(state_->storages.add_write(tensor, id, step.call));
    }
    Few<ValueId> results;
    for (const LiveTensor& tensor : returned) {
        const auto same = std::ranges::find(written, tensor.tensor, &LiveTensor::tensor);
        results.push_back(same != written.end()
                              ? writes[same - written.begin()]
                              : state_->storages.add_result(tensor, id, step.call));
    }
    const auto returned_count = std::ssize(results);
    for (const ValueId write : writes) {
        if (std::count(results.begin(), results.begin() + returned_count, write) == 0) {
            results.push_back(write);
        }
    }
    return state_->add_step(std::move(step), span_of(results));
}

ValueId Recorder::latest_result() const {
    return state_->latest_result;
}

StepId Recorder::fail_step(OpenStep step, std::string error) {
    const auto change = state_->begin_change();
    step.call.error = std::move(error);
    return state_->add_step(std::move(step), {});
}

void Recorder::expose(const LiveTensor& tensor, StepId escape) {
    const auto change = state_->begin_change();
    state_->has_exposures = true;
    // Of a tensor from outside, no line is known to have given the memory away.
    const bool is_known = state_->storages.knows(tensor.storage);
    state_->storages.expose(tensor, escape, is_known ? state_->latest_frame : FrameId());
}

void Recorder::note_unwinding() {
    state_->unwound_scope = state_->current_scope();
}

void Recorder::note_alias(const LiveTensor& alias, const LiveTensor& owner, FrameId frame) {
    const std::int64_t start = alias.data - owner.data;
    const std::int64_t element = element_size(alias.window.dtype);
    if (state_->storages.escape_holding(alias.data) || start % element != 0) {
        return;
    }
    LiveTensor shared = owner;
    shared.window = alias.window;
    shared.window.offset += start / element;
    Call call{.op = "Tensor.memory", .arguments = {{"self", Slot{0}}}, .kind = StepKind::Escape};
    expose(shared, end_step(begin_step(std::move(call), {&shared, 1}, frame), {}, {}));
}

void Recorder::look_for_changes(const LiveTensor& tensor) {
    const auto change = state_->begin_change();
    state_->catch_up(tensor);
}

void Recorder::expose_to_threads(const LiveTensor& tensor, FrameId frame) {
    const auto change = state_->begin_change();
    state_->has_exposures = true;
    state_->storages.expose_to_threads(tensor, frame);
}

void Recorder::add_caveat(const std::string& text) {
    if (state_->caveats.insert(text).second) {
        const auto change = state_->begin_change();
        state_->queue.add_caveat(text);
    }
}

std::int64_t Recorder::step_count() const {
    return state_->queue.next_step().index;
}

void Recorder::note_unseen_work() {
    state_->storages.note_unseen_work();
}

void Recorder::forget_storage(ObjectKey storage) {
    const std::lock_guard lock(state_->forgotten_mutex);
    state_->forgotten.push_back(storage);
    state_->has_forgotten.store(true, std::memory_order_release);
}

bool Recorder::knows_storage(ObjectKey storage) const {
    state_->drop_forgotten();
    return state_->storages.knows(storage);
}

void Recorder::finish(StepId failure) {
    state_->queue.finish(failure ? Ending::Raised : Ending::Returned, failure);
}

}  // namespace traceglass
