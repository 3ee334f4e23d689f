// Steps and their arguments as short text, the same in the window and on the command line.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "core/trace/trace.h"

namespace traceglass {

/// The family of a step, for colouring.
enum class Category : std::uint8_t {
    Linear,  ///< Matrix products and convolutions.
    Attention,
    Normalization,
    Activation,
    Pooling,
    Reduction,
    Indexing,  ///< Embeddings, gathers and scatters.
    Movement,  ///< Views, copies, casts and joins.
    Factory,
    Escape,  ///< Escapes, branches and external writes.
    Arithmetic,
};

Category category(const Call& call);

/// A short name: `addmm`, `layer_norm`, `zeros out=`, `numpy()`, `from_numpy`.
std::string label(const Call& call);

/// The full name with its overload: `aten::add.Tensor`.
std::string qualified_name(const Call& call);

/// Python's spelling of `literal`. Tensors are spelled by `slot_text`.
std::string literal_text(const Literal& literal,
                         const std::function<std::string(Slot)>& slot_text = {});

/// The arguments that are neither tensors nor None: `dim=1, keepdim=True`.
std::string settings_text(const Call& call);

/// For a factory with `out=`, the options that it takes from its destination:
/// `dtype=Int, device=CPU, layout=Strided (from out=)`. Empty for any other step.
std::string destination_options_text(const Trace& trace, StepId step);

}  // namespace traceglass
