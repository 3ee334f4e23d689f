#include "core/engine/session.h"

#include <cstdio>
#include <utility>

#include <fmt/core.h>

namespace traceglass::engine {
namespace {

thread_local Session* session = nullptr;

// An exception that nothing catches ends the program without running any destructor.
void finish_on_terminate() {
    static const std::terminate_handler previous = std::set_terminate([] {
        if (Session* ending = std::exchange(session, nullptr); ending && std::current_exception()) {
            try {
                ending->finish_raised();
            } catch (const std::exception& error) {
                fmt::print(stderr, "traceglass: {}\n", error.what());
            }
        }
        previous();
    });
}

}  // namespace

Session::Session(const std::filesystem::path& path, const Run& run) : recorder_(path, run) {
    finish_on_terminate();
    session = this;
}

Session::~Session() {
    session = nullptr;
}

Session* Session::current() {
    return session;
}

kernels::Results Session::record(Call call, std::span<const Tensor> operands,
                                 const Compute& compute) {
    const LiveTensors before = describe(operands);
    OpenStep step = recorder_.begin_step(std::move(call), {before.data(), before.size()},
                                         frame_of(capture_stack()));
    kernels::Results results;
    try {
        results = compute(step.call, operands);
    } catch (...) {
        latest_step_ = recorder_.fail_step(std::move(step), current_exception_text());
        if (const auto thrown = watch_.latest()) {
            thrown->step = latest_step_;
        }
        throw;
    }
    step.call.returned = results.returned;
    LiveTensors written;
    for_each_operand(step.call, [&](std::size_t position, const Argument& argument) {
        if (is_written(argument.access)) {
            written.push_back(describe(operands[position]));
        }
    });
    const LiveTensors returned = describe(results.tensors);
    latest_step_ = recorder_.end_step(std::move(step), {returned.data(), returned.size()},
                                      {written.data(), written.size()});
    return results;
}

void Session::bind(Role role, const std::string& name, const Tensor& tensor) {
    recorder_.bind(role, name, describe(tensor));
}

void Session::expose(const Tensor& tensor) {
    recorder_.expose(describe(tensor), latest_step_);
}

void Session::enter_scope(const std::string& path, const std::string& type) {
    recorder_.enter_scope(path, type);
    ++scope_depth_;
}

void Session::leave_scope() {
    // A scope that is older than the session was never entered.
    if (scope_depth_ > 0) {
        if (is_unwinding()) {
            note_scope_of_throw();
        }
        recorder_.leave_scope();
        --scope_depth_;
    }
}

void Session::finish() {
    recorder_.finish();
}

void Session::finish_raised() {
    const std::shared_ptr<Thrown> thrown = watch_.latest();
    if (thrown && thrown->step) {
        recorder_.finish(thrown->step);
        return;
    }
    note_scope_of_throw();
    OpenStep step = recorder_.begin_step({.op = "throw", .kind = StepKind::Raise}, {},
                                         thrown ? frame_of(thrown->stack) : FrameId());
    recorder_.finish(recorder_.fail_step(
        std::move(step),
        thrown ? thrown->text
               : "exception: the engine did not see it thrown, so its message is not known"));
}

// The first scope that an exception is seen in is the one where it was thrown.
void Session::note_scope_of_throw() {
    if (const auto thrown = watch_.latest(); thrown && !std::exchange(thrown->has_scope, true)) {
        recorder_.note_unwinding();
    }
}

LiveTensor Session::describe(const Tensor& tensor) {
    const std::shared_ptr<Storage>& storage = tensor.storage();
    track(storage);
    return {tensor.identity(), storage.get(), storage->data(), storage->size(), tensor.window()};
}

Session::LiveTensors Session::describe(std::span<const Tensor> tensors) {
    LiveTensors described;
    for (const Tensor& tensor : tensors) {
        described.push_back(describe(tensor));
    }
    return described;
}

// Watching storages through weak pointers costs programs that do not record nothing, and needs no
// lock when a storage dies on another thread.
void Session::track(const std::shared_ptr<Storage>& storage) {
    const auto [entry, is_new] = storages_.try_emplace(storage.get(), storage);
    if (!is_new && entry->second.expired()) {
        recorder_.forget_storage(entry->first);
        entry->second = storage;
    }
    if (storages_.size() > sweep_at_) {
        std::erase_if(storages_, [&](const auto& tracked) {
            const bool is_gone = tracked.second.expired();
            if (is_gone) {
                recorder_.forget_storage(tracked.first);
            }
            return is_gone;
        });
        sweep_at_ = 2 * storages_.size() + 16;
    }
}

FrameId Session::frame_of(const Stack& stack) {
    const FrameId innermost = backtraces_.intern(stack);
    while (recorded_frames_.size() < backtraces_.frames().size()) {
        Frame frame = backtraces_.frames()[FrameId(recorded_frames_.size())];
        frame.parent = frame.parent ? recorded_frames_[frame.parent] : FrameId();
        recorded_frames_.add(recorder_.add_frame(std::move(frame)));
    }
    while (recorded_lines_ < backtraces_.source().size()) {
        recorder_.add_source(backtraces_.source()[recorded_lines_++]);
    }
    return innermost ? recorded_frames_[innermost] : FrameId();
}

}  // namespace traceglass::engine
