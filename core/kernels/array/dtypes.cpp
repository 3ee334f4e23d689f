#include "core/kernels/array/dtypes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/kernels/array/shapes.h"

namespace traceglass::kernels {
namespace {

using enum ScalarType;

int kind_rank(ScalarType dtype) {
    return dtype <= BFloat16 ? 2 : static_cast<int>(dtype != Bool);
}

}  // namespace

ScalarType compute_type(ScalarType dtype) {
    if (dtype == Double) {
        return Double;
    }
    return dtype <= BFloat16 ? Float : Long;
}

ScalarType floating_type(ScalarType dtype) {
    return is_floating(dtype) ? dtype : Float;
}

ScalarType promote(ScalarType first, ScalarType second) {
    if (first == second) {
        return first;
    }
    if (kind_rank(first) != kind_rank(second)) {
        return kind_rank(first) > kind_rank(second) ? first : second;
    }
    if (element_size(first) == element_size(second)) {
        return is_floating(first) ? Float : Short;
    }
    return element_size(first) > element_size(second) ? first : second;
}

ScalarType common_type(ArrayRefs operands) {
    // Bool is the identity of promotion, so it also stands for a class without members.
    ScalarType tensors = Bool;
    ScalarType scalars = Bool;
    ScalarType numbers = Bool;
    for (const Array* operand : operands) {
        if (operand->is_number()) {
            numbers = promote(numbers, operand->dtype == Double ? Float : operand->dtype);
        } else {
            ScalarType& so_far = operand->rank() == 0 ? scalars : tensors;
            so_far = promote(so_far, operand->dtype);
        }
    }
    const ScalarType lesser = kind_rank(numbers) > kind_rank(scalars) ? numbers : scalars;
    return kind_rank(lesser) > kind_rank(tensors) ? lesser : tensors;
}

bool can_cast(ScalarType from, ScalarType to) {
    return kind_rank(from) <= kind_rank(to);
}

std::pair<Index, Index> integer_range(ScalarType dtype) {
    if (dtype == Bool || dtype == Byte) {
        return {0, dtype == Bool ? 1 : std::numeric_limits<std::uint8_t>::max()};
    }
    const Index greatest = std::numeric_limits<Index>::max() >> (64 - 8 * element_size(dtype));
    return {-greatest - 1, greatest};
}

double largest_finite(ScalarType dtype) {
    constexpr std::array<double, 4> kLargest{std::numeric_limits<float>::max(),
                                             std::numeric_limits<double>::max(), 0x1.ffcp15,
                                             0x1.fep127};
    return kLargest.at(static_cast<std::size_t>(dtype));
}

void require_fits(const Array& value, ScalarType dtype) {
    if (!value.is_number() || dtype == Bool) {
        return;
    }
    const double number = value.real();
    bool fits = false;
    if (is_floating(dtype)) {
        fits = !std::isfinite(number) || std::abs(number) <= largest_finite(dtype);
    } else {
        const auto [least, greatest] = integer_range(dtype);
        // PyTorch lets a negative integer wrap around in Byte.
        const Index lowest = dtype == Byte && value.dtype == Long ? -greatest : least;
        fits = number >= static_cast<double>(lowest) && number <= static_cast<double>(greatest);
    }
    require(fits, "the value {} does not fit in {}", number, scalar_name(dtype));
}

void require_floating(const Array& array, std::string_view role) {
    require(is_floating(array.dtype), "{} must have a floating dtype, not {}", role,
            scalar_name(array.dtype));
}

void require_dtype(const Array& array, std::string_view role, ScalarType dtype) {
    require(array.dtype == dtype, "{} must have the dtype {}, not {}", role, scalar_name(dtype),
            scalar_name(array.dtype));
}

}  // namespace traceglass::kernels
