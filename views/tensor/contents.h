// All that the tensor panel shows of a value's elements, gathered off the GUI thread.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/store/trace_file.h"

namespace traceglass {

struct Contents {
    Tensor tensor;        ///< Undefined if there are no elements to show.
    std::string absence;  ///< Then, a sentence that says why.
    std::optional<Statistics> statistics;
    std::vector<std::int64_t> histogram;  ///< From the minimum to the maximum, if they differ.
};

Contents contentsOf(const Tensor& tensor);

/// Throws if the stored bytes are damaged.
Contents readContents(const TraceFile& file, ValueId value);

}  // namespace traceglass
