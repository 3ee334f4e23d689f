// The `_foreach_` operators, which apply an ordinary one to each tensor of a list.
#pragma once

#include <optional>
#include <vector>

#include "core/trace/call.h"

namespace traceglass::kernels {

/// The ordinary calls, on the same operands, that a `_foreach_` call stands for. Nothing for any
/// other call, and for one that cannot be split.
std::optional<std::vector<Call>> split_list_call(const Call& call);

}  // namespace traceglass::kernels
