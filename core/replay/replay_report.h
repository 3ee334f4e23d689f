// A replay as text for people and as JSON for programs.
#pragma once

#include <string>

#include "core/replay/replay.h"

namespace traceglass {

std::string replay_text(const Trace& trace, const Replay& replay);
std::string replay_json(const Trace& trace, const Replay& replay);

}  // namespace traceglass
