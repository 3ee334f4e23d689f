// How kernels execute: on several threads, or not at all while shapes are inferred.
#pragma once

#include <cstdint>

#include "core/kernels/array/function_ref.h"

namespace traceglass::kernels {

using Index = std::int64_t;

/// While one exists, this thread's kernels check and shape their results, but new arrays get no
/// storage and loops do not run.
class Inference {
public:
    Inference();
    ~Inference();
    Inference(const Inference&) = delete;
    Inference& operator=(const Inference&) = delete;
};

/// False during inference.
bool computing();

/// Throws during inference. For a kernel whose result is shaped by its operands' elements.
void require_elements();

/// Calls `body(begin, end)` on ranges that cover 0 to `count`, on several threads if that pays.
/// `cost` is about how many simple operations an item takes. Does nothing during inference.
void parallel_ranges(Index count, Index cost, FunctionRef<void(Index, Index)> body);

/// As above, an item at a time.
void parallel_for(Index count, Index cost, FunctionRef<void(Index)> body);

/// How many threads a loop that starts here would get.
Index thread_count();

constexpr Index ceil_div(Index dividend, Index divisor) {
    return (dividend + divisor - 1) / divisor;
}

}  // namespace traceglass::kernels
