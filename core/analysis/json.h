// What the JSON of all commands has in common.
#pragma once

#include <string>

#include <nlohmann/json.hpp>

#include "core/analysis/finding.h"

namespace traceglass {

using Json = nlohmann::ordered_json;

/// Sets `step`, `file` and `line` in `object`; each is null if there is none.
void set_location(Json& object, const Trace& trace, StepId step);

Json outputs_json(const Trace& trace, const std::vector<Output>& outputs);

/// ASCII on one line, so that nothing from a trace can act on a terminal.
std::string json_text(const Json& json);

}  // namespace traceglass
