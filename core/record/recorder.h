// Turns what a front end sees of a running program into a trace file.
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/record/live_tensor.h"
#include "core/store/rows.h"
#include "core/trace/trace.h"

namespace traceglass {

/// A step whose operands have been noted and whose operator is about to run.
struct OpenStep {
    Call call;  ///< The front end may still set `returned` and `kind`.
    FrameId frame;
    boost::container::small_vector<ValueId, 4> operands;
    StepId forward;  ///< As in `Step`; the front end sets it.
};

/// Contents are copied before a method returns, and written by a thread of the recorder's own.
/// One thread at a time may use it, except for `forget_storage`.
class Recorder {
public:
    /// Starts a trace at `path`. It replaces an earlier trace, and throws for any other file.
    Recorder(const std::filesystem::path& path, const Run& run, DeviceReader read_device = {});

    /// Without `finish`, the trace keeps what was recorded and is marked unfinished.
    ~Recorder();

    /// Adds a frame. The front end interns them: each call makes a new row.
    FrameId add_frame(Frame frame);

    /// Adds a line of source. Repeats are dropped.
    void add_source(SourceLine line);

    /// Starts a scope within the current one. `name` is its full path.
    void enter_scope(std::string name, std::string type);
    void leave_scope();

    /// Names a tensor as it is now, and stores it. A name that is taken gets a number: `fc#2`.
    ValueId bind(Role role, const std::string& name, const LiveTensor& tensor);

    /// Call before the operator runs. `operands` are in the order of the call's slots, and the
    /// call's accesses are as `refine_effects` expects them.
    OpenStep begin_step(Call call, std::span<const LiveTensor> operands, FrameId frame);

    /// Call after it has run, with the tensors that it returned and with `written`: the operands to
    /// which `step.call` gives `Write` or `Update` access, in order, as they are now.
    StepId end_step(OpenStep step, std::span<const LiveTensor> returned,
                    std::span<const LiveTensor> written);

    /// The first result of the last step; none if it had no result.
    ValueId latest_result() const;

    /// Call instead of `end_step` if it raised. `error` reads `Type: message`.
    StepId fail_step(OpenStep step, std::string error);

    /// Notes that since the last step the program can write `tensor` unseen, through an array or a
    /// pointer, so each later use looks for changes. `escape` is that step if it gave the memory
    /// away.
    void expose(const LiveTensor& tensor, StepId escape);

    /// `alias` is new, and lies in the memory of `owner`. Unless an escape gave that memory away,
    /// records one at `frame`.
    void note_alias(const LiveTensor& alias, const LiveTensor& owner, FrameId frame);

    /// Records a step if the exposed storage of `tensor` has changed since it was last used.
    void look_for_changes(const LiveTensor& tensor);

    /// Notes that from `frame` on other threads may write the tensor's storage. Only storages that
    /// steps made are then watched for changes: hashing every weight at each use would cost too
    /// much.
    void expose_to_threads(const LiveTensor& tensor, FrameId frame);

    /// States in the trace something that could not be seen. Repeats are dropped.
    void add_caveat(const std::string& text);

    std::int64_t step_count() const;

    /// Notes that an exception is leaving the current scope, so that a `Raise` step that is
    /// recorded next, after the scopes have been left, still belongs to the innermost one.
    void note_unwinding();

    /// Notes that code ran whose steps cannot be seen. Tensors that first appear from now on may be
    /// its work.
    void note_unseen_work();

    /// The storage is gone. May be called from any thread.
    void forget_storage(ObjectKey storage);

    /// Whether `storage` has been seen, and not forgotten since.
    bool knows_storage(ObjectKey storage) const;

    /// Waits for the writer and closes the file. `failure` is the step whose exception ended the
    /// run, if one did. Throws if the trace could not be written.
    void finish(StepId failure = {});

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// Creates an empty file in the current folder, `<title>.tgtrace` or `<title>-2.tgtrace` and so on,
/// whose name nothing else has, and returns its absolute path.
std::filesystem::path claim_trace_path(std::string_view title);

}  // namespace traceglass
