// The one loop over strided arrays.
#pragma once

#include <array>

#include "core/kernels/array/dtypes.h"

namespace traceglass::kernels {

inline constexpr std::size_t kMostLoopArrays = 8;

/// Corresponding stretches of the arrays of a loop, in their order.
using Run = std::array<Strided, kMostLoopArrays>;

enum class Order : std::uint8_t {
    Any,       ///< As suits the memory of the first array, and on several threads.
    RowMajor,  ///< On one thread.
};

/// Calls `visit(run, length)` until all elements of the first array have been visited. The other
/// arrays must broadcast to its sizes. Does nothing during inference.
void for_each_run(ArrayRefs arrays, FunctionRef<void(const Run&, Index)> visit,
                  Order order = Order::Any, Index cost = 1);

/// Element `position` of a stretch.
template <typename T>
T& at(const Strided& stretch, Index position) {
    return *reinterpret_cast<T*>(stretch.data + position * stretch.stride);
}

}  // namespace traceglass::kernels
