// The one way in which the engine runs a call: at once, recorded or deferred.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "core/kernels/kernels.h"

namespace traceglass::engine {

class Session;

/// What a thread does with its steps.
enum class Mode : std::uint8_t {
    Eager,       ///< It runs them, and records them if it has a recording.
    Lazy,        ///< It defers them, unless it has a recording.
    Extracting,  ///< It defers them.
    Unrecorded,  ///< It runs them, and does not record them.
};

Mode mode();

/// Sets the thread's mode and returns the one before.
Mode exchange_mode(Mode mode);

/// Sets the thread's mode while it lives.
class ModeChange {
public:
    explicit ModeChange(Mode mode) : before_(exchange_mode(mode)) {}
    ModeChange(const ModeChange&) = delete;
    ModeChange& operator=(const ModeChange&) = delete;
    ~ModeChange() { exchange_mode(before_); }

private:
    Mode before_;
};

/// Whether the thread defers its steps now.
bool is_deferring();

/// The session that records the thread's steps now, or null.
Session* recording_session();

/// Does the work of a step. It has the shape of `kernels::run`.
using Compute = std::function<kernels::Results(const Call&, std::span<const Tensor>)>;

/// Runs `call` with its kernel, as the thread's recording or lazy mode asks.
kernels::Results dispatch(Call call, std::span<const Tensor> operands);

/// Runs a step that cannot be deferred, and records it if the thread is recording.
kernels::Results run_now(Call call, std::span<const Tensor> operands, const Compute& compute);

/// Runs `call` with its kernel, unrecorded. Snapshots of what it writes keep their contents.
kernels::Results run_kernel(const Call& call, std::span<const Tensor> operands);

/// Throws an error that names the operator and its operands, as a failing step.
[[noreturn]] void refuse(Call call, std::span<const Tensor> operands, std::string_view reason);

}  // namespace traceglass::engine
