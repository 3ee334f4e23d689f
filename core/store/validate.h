// Checking that the rows of a trace fit together, so that its readers need not.
#pragma once

#include "core/trace/trace.h"

namespace traceglass {

/// Throws if an id dangles, a parent does not precede its child, a step uses what a later step
/// makes, or a window reaches outside its storage. Then fills in what the file leaves implied: each
/// value's step, each scope's end and the number of storages.
void validate_and_link(Trace& trace);

}  // namespace traceglass
