// PyTorch's rules for sizes and strides, and the checks that kernels make on them.
#pragma once

#include <string>
#include <string_view>

#include "core/kernels/array/array.h"

namespace traceglass::kernels {

[[noreturn]] void fail(fmt::string_view text, fmt::format_args values);

/// Throws an error with this text unless `condition` holds.
template <typename... Values>
void require(bool condition, fmt::format_string<const Values&...> text, const Values&... values) {
    if (!condition) [[unlikely]] {
        fail(text, fmt::make_format_args(values...));
    }
}

/// Each names the array by its `role` in the error.
void require_rank(const Array& array, std::string_view role, Index least, Index most);
void require_sizes(const Array& array, std::string_view role, const Dims& sizes);

/// `[2, 3]`.
std::string list_text(const Dims& values);

/// `dim` as a position among `rank` dimensions. Throws if it is out of range.
Index wrap_dim(Index dim, Index rank);

/// `index` as a position among `size` elements. Throws if it is out of range.
Index wrap_index(Index index, Index size);

/// The dimensions of `array` that `dims` lists, ascending. Throws if one is listed twice.
Dims sorted_axes(const Array& array, const Dims& dims);

/// The entries `begin` to `end`, and two lists as one.
Dims part(const Dims& values, Index begin, Index end);
Dims joined(const Dims& first, const Dims& second);

/// A copy with one entry replaced.
Dims replaced(const Dims& values, Index position, Index value);

/// Throws if it overflows.
Index product(const Dims& values);

/// The sizes that both broadcast to. Throws if there are none.
Dims broadcast(const Dims& first, const Dims& second);

/// A window without gaps in the given format, where `Preserve` means contiguous.
Window window_in_format(ScalarType dtype, const Dims& sizes, MemoryFormat format);

/// A window without gaps whose dimensions lie in memory in the order that they have in `models`,
/// which broadcast to `sizes`. Earlier models take precedence.
Window window_like(ScalarType dtype, const Dims& sizes, ArrayRefs models);
Window window_like(ScalarType dtype, const Array& model);

}  // namespace traceglass::kernels
