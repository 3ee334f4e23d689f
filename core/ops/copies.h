// Which element goes where, for the operators that only move elements.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "core/trace/trace.h"

namespace traceglass {

/// Each element of `target`, on the storage of the step's result, is the element at the same index
/// of `source`, on the storage of an operand. The two have the same sizes.
struct Copy {
    std::size_t slot = 0;
    Window source;
    Window target;
};

/// How the step's one result is put together, with later copies covering earlier ones. Elements
/// that no copy reaches are constants. Nothing if the step computes, or its arguments do not fit.
std::optional<std::vector<Copy>> copies_of(const Trace& trace, StepId step);

}  // namespace traceglass
