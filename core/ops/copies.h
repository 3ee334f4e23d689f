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

/// For an element-wise step, how each operand that it reads lines up with its one result.
std::optional<std::vector<Copy>> broadcasts_of(const Trace& trace, StepId step);

/// The integer, or integers, of an argument; none if it is missing.
Dims integers_of(const Call& call, std::string_view name);

/// The `dim` argument, which defaults to 0, if it is a dimension of a tensor of `rank`.
std::optional<std::int64_t> dim_of(const Call& call, std::int64_t rank);

/// Whether `call` is one operator applied to each position of its lists, with a result for each.
inline bool has_lanes(const Call& call) {
    return call.op.starts_with("aten::_foreach_");
}

/// Like `for_each_operand`, but with a `lane`, each list gives only its tensor at that position.
template <typename Visit>
void for_each_operand(const Call& call, std::optional<std::size_t> lane, Visit&& visit) {
    for (const Argument& argument : call.arguments) {
        const auto* list = argument.value.as<LiteralList>();
        const bool has_lane = lane && list != nullptr && *lane < list->size();
        for_each_slot(has_lane ? (*list)[*lane] : argument.value,
                      [&](Slot slot) { visit(static_cast<std::size_t>(slot.index), argument); });
    }
}

}  // namespace traceglass
