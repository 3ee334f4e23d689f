// Type promotion, and conversion between the ten dtypes and those in which they are computed.
#pragma once

#include <string_view>

#include "core/kernels/array/array.h"

namespace traceglass::kernels {

/// Float for the floating dtypes up to Float, Double for itself, and Long for the rest.
ScalarType compute_type(ScalarType dtype);

/// `dtype` if it is floating, else Float.
ScalarType floating_type(ScalarType dtype);

/// The smallest dtype that holds both.
ScalarType promote(ScalarType first, ScalarType second);

/// The dtype in which `operands` are combined. Tensors without dimensions, and numbers after them,
/// count only if they are of a higher kind: floating over integer over Bool.
ScalarType common_type(ArrayRefs operands);

/// Whether a result may be written to `to`, which must not be of a lower kind.
bool can_cast(ScalarType from, ScalarType to);

/// The least and the greatest value of an integer or Bool dtype.
std::pair<Index, Index> integer_range(ScalarType dtype);

/// The greatest finite value of a floating dtype.
double largest_finite(ScalarType dtype);

/// Throws if `value` is a number that would overflow `dtype`.
void require_fits(const Array& value, ScalarType dtype);

/// Each names the array by its `role` in the error.
void require_floating(const Array& array, std::string_view role);
void require_dtype(const Array& array, std::string_view role, ScalarType dtype);

/// Evenly spaced elements. The stride is in bytes.
struct Strided {
    std::byte* data;
    ScalarType dtype;
    Index stride;
};

/// Converts `count` elements as a cast in PyTorch does.
void convert(const Strided& to, const Strided& from, Index count);

/// Calls `body` with a float or a double, whichever `dtype` is computed in.
template <typename Body>
void with_floating_type(ScalarType dtype, const Body& body) {
    if (dtype == ScalarType::Double) {
        body(double{});
    } else {
        body(float{});
    }
}

/// Calls `body` with a float, a double or an `Index`, whichever `dtype` is computed in.
template <typename Body>
void with_compute_type(ScalarType dtype, const Body& body) {
    if (is_floating(dtype)) {
        with_floating_type(dtype, body);
    } else {
        body(Index{});
    }
}

/// Calls `body` with an unsigned integer as wide as `dtype`, for moving elements unchanged.
template <typename Body>
void with_bits_type(ScalarType dtype, const Body& body) {
    switch (element_size(dtype)) {
    case 1:
        return body(std::uint8_t{});
    case 2:
        return body(std::uint16_t{});
    case 4:
        return body(std::uint32_t{});
    default:
        return body(std::uint64_t{});
    }
}

}  // namespace traceglass::kernels
