// Finding the definition that serves a call, and the form in which the call uses it.
#pragma once

#include "core/kernels/dispatch/table.h"

namespace traceglass::kernels {

struct Overload {
    const Definition* definition = nullptr;
    Binding binding;
    std::size_t operand_count = 0;  ///< How many operands the call refers to.
    bool keeps_views = false;       ///< Its results are views, and not copies of them.
};

/// The definition is null if none has the call's name and argument names, or if an argument is of a
/// kind that no kernel takes, such as a complex number or a sparse layout.
Overload find_overload(const Call& call);

/// Whether kernels can compute on a tensor with this window.
bool is_usable(const Window& window);

}  // namespace traceglass::kernels
