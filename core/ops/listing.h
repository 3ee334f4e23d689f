// The steps of a trace as text, one to a line.
#pragma once

#include <iosfwd>
#include <string>

#include "core/trace/names.h"
#include "core/trace/trace.h"

namespace traceglass {

/// `%3 : CPUFloatType{2,3} = aten::add.Tensor(x, other=1)`. Operands go by their names if they are
/// inputs, parameters or buffers.
std::string step_text(const Trace& trace, const ValueNames& names, StepId step);

/// The inputs, the numbered steps indented under their scopes and followed by their lines, and the
/// outputs.
void write_listing(std::ostream& out, const Trace& trace);

}  // namespace traceglass
