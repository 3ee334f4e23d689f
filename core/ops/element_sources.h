// Which elements of its operands one element of a step's result is computed from.
#pragma once

#include <optional>
#include <vector>

#include "core/trace/trace.h"

namespace traceglass {

/// A part of the operand in `slot`.
struct ElementSource {
    std::int32_t slot = 0;
    Window window;
};

/// `result` was made or written by its step. The answer is exact for copies and element-wise steps,
/// and a line of the operand for reductions, softmax and matrix products. For other steps, or with
/// no `index`, it is all that the step reads.
std::vector<ElementSource> element_sources(const Trace& trace, ValueId result,
                                           const std::optional<Dims>& index);

}  // namespace traceglass
