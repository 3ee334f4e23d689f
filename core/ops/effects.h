// What operators do that their schemas do not say.
#pragma once

#include <span>

#include "core/tensor/window.h"
#include "core/trace/call.h"

namespace traceglass {

/// Completes a call's accesses, kind and traits. On entry they are what a schema declares: `Update`
/// for an in-place argument, `Write` for an `out=` one, `View` for one that a result may alias, and
/// the traits that the operator has for some arguments. An unknown operator is left as it is.
void refine_effects(Call& call, std::span<const Window* const> operands);

}  // namespace traceglass
