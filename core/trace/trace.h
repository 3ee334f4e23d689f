// A trace as plain data: steps, values, storage versions, scopes and frames. It holds no tensor
// contents; those are read from the store when they are needed.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/tensor/window.h"
#include "core/trace/call.h"
#include "core/trace/ids.h"

namespace traceglass {

/// One call that the program made, in the order of the run.
struct Step {
    CallId call;
    ScopeId scope;                 ///< The innermost one; none at the top level.
    FrameId frame;                 ///< The innermost one; none without a backtrace.
    std::uint32_t first_link = 0;  ///< Where its operands, then its results, start in `links`.
    std::uint32_t operand_count = 0;
    std::uint32_t result_count = 0;
    StepId forward;  ///< In a backward pass, the step whose gradient it helps to compute.
};

/// A window on one version of a storage. Its contents never change.
struct Value {
    VersionId version;
    WindowId window;
    /// The step that has it as a result. None for a tensor from outside, and for a view that was
    /// taken before a write to its storage and used after it.
    StepId step;
};

enum class Origin : std::uint8_t {
    Step,      ///< A recorded step made or wrote it.
    Captured,  ///< It came from outside: an input, a parameter or a captured tensor.
    Unseen,    ///< It came from outside after code ran that the recorder cannot see into.
};
inline constexpr auto kOriginNames = enum_names<Origin>("step", "captured", "unseen");

/// The state of a storage between two writes.
struct Version {
    StorageId storage;
    VersionId parent;  ///< None for a storage's first version.
    StepId step;       ///< The step that made or wrote it, if its origin is `Step`.
    WindowId written;  ///< The part in which it differs from its parent; none for a first version.
    StepId escape;     ///< For a first version, the escape whose memory it shares, if any.
    Origin origin = Origin::Step;
    std::int64_t size = 0;  ///< Of the storage, in bytes.
};

/// One call of a module, or one named block of a C++ program. Its steps are consecutive.
struct Scope {
    ScopeId parent;
    std::string name;  ///< Its full path: `transformer.h.0`. Calls of one module share it.
    std::string type;  ///< The module's class; may be empty.
    StepId begin;
    StepId end;  ///< One past its last step, those of inner scopes included. May equal `begin`.
};

/// One entry of a backtrace. Backtraces share their outer frames.
struct Frame {
    FrameId parent;  ///< The caller.
    std::string function;
    std::string file;
    int line = 0;
    bool library = false;  ///< In PyTorch, NumPy, a standard library or Traceglass.
};

enum class Role : std::uint8_t { Input, Parameter, Buffer, Output };
inline constexpr auto kRoleNames = enum_names<Role>("input", "parameter", "buffer", "output");

/// A name for a value. One value may have several.
struct Binding {
    Role role = Role::Input;
    std::string name;  ///< Unique in its trace.
    ValueId value;
    StepId before;  ///< It holds from just before this step, which may be one past the last.
};

enum class Ending : std::uint8_t { Unfinished, Returned, Raised };
inline constexpr auto kEndingNames = enum_names<Ending>("unfinished", "returned", "raised");

/// Which tensor contents a trace holds.
enum class ValuesLevel : std::uint8_t { All, Stats, None };
inline constexpr auto kValuesLevelNames = enum_names<ValuesLevel>("all", "stats", "none");

/// What is known of a run as a whole.
struct Run {
    std::string title;     ///< The function or module that was recorded.
    std::string producer;  ///< `PyTorch 2.13.0`, `Traceglass engine`.
    ValuesLevel values = ValuesLevel::All;
    Ending ending = Ending::Unfinished;
    StepId failure;  ///< The step whose exception ended the run.
};

struct Trace {
    Run run;
    Table<StepId, Step> steps;
    Table<CallId, Call> calls;
    Table<ValueId, Value> values;
    Table<WindowId, Window> windows;
    Table<VersionId, Version> versions;
    Table<ScopeId, Scope> scopes;  ///< In the order in which they were entered.
    Table<FrameId, Frame> frames;
    std::vector<Binding> bindings;
    std::vector<std::string> caveats;  ///< What the recorder met and could not see into.
    std::vector<ValueId> links;
    std::int32_t storage_count = 0;

    StepId add_step(CallId call, ScopeId scope, FrameId frame, std::span<const ValueId> operands,
                    std::span<const ValueId> results);

    const Call& call(StepId step) const { return calls[steps[step].call]; }
    const Window& window(ValueId value) const { return windows[values[value].window]; }
    const Version& version(ValueId value) const { return versions[values[value].version]; }

    /// The step's tensor arguments, by slot, as they were before it ran.
    std::span<const ValueId> operands(StepId step) const {
        const Step& row = steps[step];
        return {links.data() + row.first_link, row.operand_count};
    }

    /// The tensors that it returned, then those that it wrote and did not return.
    std::span<const ValueId> results(StepId step) const {
        const Step& row = steps[step];
        return {links.data() + row.first_link + row.operand_count, row.result_count};
    }

    /// The step that a reader of `value` follows: the one that returned it, or else the one that
    /// wrote its version. None for an untouched tensor from outside.
    StepId producer(ValueId value) const {
        return values[value].step ? values[value].step : version(value).step;
    }

    /// Whether `value` is what a step wrote in place.
    bool is_write(ValueId value) const {
        const Version& row = version(value);
        return row.written && row.step && row.step == values[value].step;
    }

    /// Whether all that the step does is to return views of its operands.
    bool is_view(StepId step) const;

    /// The innermost frame outside libraries, starting at `frame`; none if there is none.
    FrameId user_frame(FrameId frame) const;

    /// The frame of the step's line; none if `step` is none or has no such frame.
    FrameId line_of(StepId step) const { return step ? user_frame(steps[step].frame) : FrameId(); }
};

}  // namespace traceglass
