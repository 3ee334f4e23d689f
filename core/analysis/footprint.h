// Which elements an indexed or masked write reaches, told from its recorded indices.
#pragma once

#include <functional>

#include "core/store/trace_file.h"

namespace traceglass {

/// Whether `call` replaces some elements of `self` and keeps the others, as `index_put_`,
/// `scatter`, `index_copy_`, `masked_fill_` and their kin do.
bool replaces_part(const Call& call);

inline bool is_index(const Argument& argument) {
    return argument.name == "indices" || argument.name == "index" || argument.name == "mask";
}

/// For such a step, calls `visit` with windows that together make up the replaced part of its
/// result. Returns false if its indices were not recorded or do not fit.
bool for_each_replaced(const TraceFile& file, StepId step,
                       const std::function<void(const Window&)>& visit);

}  // namespace traceglass
