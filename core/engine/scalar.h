// Numbers as arguments of operators, and the dtypes of C++ types.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include "core/tensor/scalar_type.h"
#include "core/trace/call.h"

namespace traceglass {

template <typename T>
concept Number = std::is_arithmetic_v<T>;

/// A truth value, an integer or a floating-point number. It remembers which, for type promotion.
class Scalar {
public:
    Scalar(bool value) : literal_(value) {}
    Scalar(std::integral auto value) : literal_(static_cast<std::int64_t>(value)) {}
    Scalar(std::floating_point auto value) : literal_(static_cast<double>(value)) {}

    const Literal& literal() const { return literal_; }

private:
    Literal literal_;
};

/// The dtype whose elements are `T`s.
template <Number T>
consteval ScalarType dtype_of() {
    if constexpr (std::same_as<T, bool>) {
        return ScalarType::Bool;
    } else if constexpr (std::same_as<T, float>) {
        return ScalarType::Float;
    } else if constexpr (std::same_as<T, double>) {
        return ScalarType::Double;
    } else if constexpr (std::same_as<T, std::uint8_t>) {
        return ScalarType::Byte;
    } else {
        static_assert(std::signed_integral<T>, "no dtype holds this type");
        return sizeof(T) == 1   ? ScalarType::Char
               : sizeof(T) == 2 ? ScalarType::Short
               : sizeof(T) == 4 ? ScalarType::Int
                                : ScalarType::Long;
    }
}

}  // namespace traceglass
