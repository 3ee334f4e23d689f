// Reading and writing elements at positions that other tensors give.
#pragma once

#include <optional>
#include <span>

#include "core/kernels/array/array.h"

namespace traceglass::kernels {

/// Some elements of an array, in the shape `sizes`. Each lies `offsets` elements after its
/// counterpart in `base`, and both of those broadcast to `sizes`.
struct Selection {
    Dims sizes;
    Array base;
    Array offsets;
};

/// Each checks the indices, and selects as the operator in its comment does.

/// `gather`: `index` has a position along `dim` for each selected element.
Selection select_elements(const Array& array, Index dim, const Array& index);

/// `index_select`: whole slices, whose dimension gives way to those of `index`.
Selection select_slices(const Array& array, Index dim, const Array& index, bool from_end = false);

/// `index`: NumPy's advanced indexing, with masks and None.
Selection select_advanced(const Array& array, std::span<const std::optional<Array>> indices);

/// The selected elements as a new array.
Array take(const Selection& selection);

enum class Combine : std::uint8_t { Replace, Add, Multiply, Maximum, Minimum };

/// Combines the selected elements with `values`, which broadcast to them, in row-major order.
/// Unless they are replaced, they must be held in a compute type.
void put(const Selection& selection, const Array& values, Combine combine);

inline Array gather(const Array& array, Index dim, const Array& index) {
    return take(select_elements(array, dim, index));
}

/// The indices of the elements that are not zero, a row for each.
Array nonzero(const Array& array);

}  // namespace traceglass::kernels
