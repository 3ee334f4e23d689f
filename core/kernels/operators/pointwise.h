// What all pointwise operators share: promotion, broadcasting and the layout of the result.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/kernels/array/elementwise.h"
#include "core/kernels/dispatch/table.h"

namespace traceglass::kernels {

enum class Yields : std::uint8_t {
    Common,    ///< The common dtype of the operands.
    Numeric,   ///< The same, which must not be Bool.
    Floating,  ///< The same, but Float for integers and Bool.
    Truth,     ///< Bool.
};

struct Pointwise {
    Formula formula;
    Yields yields = Yields::Common;
    /// A second operand of one element is not first rounded to Half or BFloat16.
    bool exact_scalar = false;
};

/// The formula takes all of `inputs`. The first `operands` of them decide the dtype; the others are
/// parameters such as `alpha`.
Array apply(const Pointwise& rule, const Arguments& args, ArrayRefs inputs, std::size_t operands);

/// For inputs that are all operands.
template <typename... Rest>
Array apply(const Pointwise& rule, const Arguments& args, const Array& first, const Rest&... rest) {
    return apply(rule, args, std::array{&first, &rest...}, 1 + sizeof...(Rest));
}

/// Defines an operator whose formula takes all its parameters. Those without a default are
/// operands.
void add_pointwise(Table& table, std::string_view name, std::string_view signature,
                   const Formula& formula, Yields yields = Yields::Common);

template <typename T>
bool is_nan(T value) {
    if constexpr (std::is_floating_point_v<T>) {
        return std::isnan(value);
    } else {
        return false;
    }
}

/// Each gives NaN if either argument is NaN.
template <typename T>
T maximum(T first, T second) {
    // Two selections in a row, unlike `||`, are vectorized.
    const T greater = first > second ? first : second;
    return is_nan(first) ? first : greater;
}

template <typename T>
T minimum(T first, T second) {
    const T lesser = first < second ? first : second;
    return is_nan(first) ? first : lesser;
}

/// Keeps a value that is NaN, and ignores a bound that is.
template <typename T>
T clamp(T value, std::type_identity_t<T> low, std::type_identity_t<T> high) {
    return std::min(std::max(value, low), high);
}

template <typename T>
T sigmoid(T x) {
    return 1 / (1 + std::exp(-x));
}

/// log(exp(a) + exp(b)), without overflow.
template <typename T>
T log_add_exp(T a, T b) {
    return std::isinf(a) && a == b ? a : maximum(a, b) + std::log1p(std::exp(-std::abs(a - b)));
}

/// Formulas that other kernels use too.
Formula exp_formula();
Formula tanh_formula();
Formula sigmoid_formula();
Formula relu_formula();
Formula gelu_formula();

}  // namespace traceglass::kernels
