// The parts of the module `traceglass._native`.
#pragma once

#include "app/python/native/python.h"

namespace traceglass {

/// Adds what reads a finished trace.
void bind_trace(nb::module_& module);

}  // namespace traceglass
