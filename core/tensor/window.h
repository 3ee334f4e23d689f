// How a tensor looks at its storage: element type, offset, sizes and strides.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include <boost/container/small_vector.hpp>

#include "core/tensor/options.h"

namespace traceglass {

using Dims = boost::container::small_vector<std::int64_t, 5>;

struct Window {
    ScalarType dtype = ScalarType::Float;
    Dims sizes;
    Dims strides;             ///< In elements, never negative.
    std::int64_t offset = 0;  ///< In elements.
    Device device;
    Layout layout = Layout::Strided;
    bool conjugate = false;  ///< The elements are the conjugates of what is stored.
    bool negative = false;   ///< The elements are the negatives of what is stored.

    /// A row-major window at the start of a storage. Throws on a negative or overflowing size.
    static Window contiguous(ScalarType dtype, Dims sizes);

    std::int64_t rank() const { return static_cast<std::int64_t>(sizes.size()); }
    std::int64_t numel() const;
    Type type() const { return {device.kind, layout}; }

    /// Whether the elements lie in row-major order without gaps.
    bool is_contiguous() const;

    /// Whether offset and strides say where the elements are, so that a trace can hold them.
    bool is_addressable() const {
        return layout == Layout::Strided && dtype != ScalarType::Unknown;
    }

    /// One past the last byte that it touches, or 0 if it touches none.
    std::int64_t end_byte() const;

    /// The elements `start` to `start + length` along `dim`, which must be in range.
    Window narrow(std::int64_t dim, std::int64_t start, std::int64_t length) const;

    /// The elements at `index` along `dim`, without that dimension. Both must be in range.
    Window select(std::int64_t dim, std::int64_t index) const;

    bool operator==(const Window&) const = default;
};

inline std::int64_t Window::numel() const {
    std::int64_t count = 1;
    for (const std::int64_t size : sizes) {
        count *= size;
    }
    return count;
}

inline bool Window::is_contiguous() const {
    std::int64_t expected = 1;
    bool in_order = true;
    for (std::size_t dim = sizes.size(); dim-- > 0;) {
        in_order = in_order && (sizes[dim] == 1 || strides[dim] == expected);
        expected *= sizes[dim];
    }
    return in_order || expected == 0;
}

std::size_t hash_value(const Window& window);

/// `CPUFloatType{2,3}`.
std::string type_name(const Window& window);

/// `2×3`, or `scalar`.
std::string shape_text(const Dims& sizes);

/// The index of the element that comes at `position` in row-major order.
Dims index_of(std::int64_t position, const Dims& sizes);

/// Where the element at `index` lies, in elements from the start of the storage.
std::int64_t offset_of(const Window& window, const Dims& index);

/// The inverse of `offset_of`, for a window whose dimensions do not interleave.
std::optional<Dims> index_at(const Window& window, std::int64_t offset);

/// `window` broadcast to `sizes`, if it can be. Leading dimensions of size 1 may also be dropped.
std::optional<Window> expanded(Window window, const Dims& sizes);

}  // namespace traceglass
