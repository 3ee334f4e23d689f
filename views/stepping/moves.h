// Where each of a debugger's commands leads. The current step is the last that has run.
#pragma once

#include <cstdint>

#include "core/trace/trace.h"

namespace traceglass {

enum class Move : std::uint8_t {
    Start,
    BackOver,  ///< To just before the scope that the current step ends, or else one back.
    Back,
    Forward,
    Over,  ///< To the last step of the scope that the next step enters, or else one forward.
    Out,   ///< To the last step of the innermost scope that has steps still to run.
    End,
};

/// The step that is current after `move`. It is `from` if there is nowhere to go.
StepId destination(const Trace& trace, StepId from, Move move);

}  // namespace traceglass
