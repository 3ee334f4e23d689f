// The engine's side of a recording: it shows live tensors, stacks and exceptions to the recorder.
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>

#include "core/engine/backtraces.h"
#include "core/engine/dispatch.h"
#include "core/engine/thrown.h"
#include "core/record/recorder.h"

namespace traceglass::engine {

inline constexpr std::string_view kProducer = "Traceglass engine";

/// Records the steps of the thread that made it.
class Session {
public:
    /// The thread must have no session yet.
    Session(const std::filesystem::path& path, const Run& run);
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session();

    /// The session of the calling thread, or null.
    static Session* current();

    /// Runs `compute` as one step. If it throws, the step is recorded as failed.
    kernels::Results record(Call call, std::span<const Tensor> operands, const Compute& compute);

    void bind(Role role, const std::string& name, const Tensor& tensor);

    /// Notes that the latest step gave the program a pointer into `tensor`.
    void expose(const Tensor& tensor);

    void enter_scope(const std::string& path, const std::string& type);
    void leave_scope();

    /// Whether an exception that is younger than the session is unwinding the stack.
    bool is_unwinding() const { return watch_.is_unwinding(); }

    /// Closes the file of a run that returned.
    void finish();

    /// Closes the file of a run that an exception is ending, with the failing step last.
    void finish_raised();

private:
    using LiveTensors = boost::container::small_vector<LiveTensor, 4>;

    void note_scope_of_throw();
    LiveTensor describe(const Tensor& tensor);
    LiveTensors describe(std::span<const Tensor> tensors);
    void track(const std::shared_ptr<Storage>& storage);
    FrameId frame_of(const Stack& stack);

    Recorder recorder_;
    Backtraces backtraces_;
    ThrowWatch watch_;
    Table<FrameId, FrameId> recorded_frames_;
    std::size_t recorded_lines_ = 0;
    std::unordered_map<const Storage*, std::weak_ptr<Storage>> storages_;
    std::size_t sweep_at_ = 0;
    int scope_depth_ = 0;
    StepId latest_step_;
};

}  // namespace traceglass::engine
