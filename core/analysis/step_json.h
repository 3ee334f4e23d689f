// Steps and values as JSON.
#pragma once

#include "core/analysis/json.h"
#include "core/trace/names.h"

namespace traceglass {

Json value_json(const Trace& trace, const ValueNames& names, ValueId value);
Json step_json(const Trace& trace, const ValueNames& names, StepId step);

}  // namespace traceglass
