// The ATen calls that do without writes what in-place and `out=` calls do with them.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "core/tensor/window.h"
#include "core/trace/call.h"

namespace traceglass {

/// A call that returns what another one wrote, and writes nothing.
struct FunctionalCall {
    Call call;
    std::vector<std::size_t> slots;  ///< For each of its operands, the slot in the other call.
    bool was_in_place = false;       ///< Else it had destinations, which are gone.
};

/// `add` for `add_` or `add(out=)`, `zeros_like` for `zero_`, and for a factory the options of
/// `destination`. Nothing if `call` writes nothing or has no such counterpart.
std::optional<FunctionalCall> functional_call(const Call& call, const Window& destination);

/// `transpose` for `transpose_`, and so on. Any other call is returned as it is.
Call without_changing_view(const Call& call);

/// The view that takes `part` from `base`, its one operand. Both lie on one storage with one dtype.
Call view_call(const Window& base, const Window& part);

/// The call that copies `base`, its first operand, with its second operand in place of `part`.
Call scatter_call(const Window& base, const Window& part);

}  // namespace traceglass
