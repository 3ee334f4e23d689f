// Mathematical functions of one element.
#include <numbers>

#include "core/kernels/array/shapes.h"
#include "core/kernels/operators/families.h"
#include "core/kernels/operators/pointwise.h"

namespace traceglass::kernels {
namespace {

// Newton's method on erf, or on erfc in the tails, where erf has too few digits.
double inverse_erf(double y) {
    const double tail = 1 - std::abs(y);
    if (!(tail > 0)) {
        return tail == 0 ? y * HUGE_VAL : NAN;
    }
    double x = std::sqrt(-std::log(tail * (1 + std::abs(y))));
    for (int round = 0; round < 8; ++round) {
        const double excess = tail < 0.5 ? tail - std::erfc(x) : std::erf(x) - std::abs(y);
        x -= excess / (2 * std::numbers::inv_sqrtpi * std::exp(-x * x) + x * excess);
    }
    return std::copysign(x, y);
}

Returns nan_to_num(const Arguments& args) {
    const Array self = args["self"];
    if (!is_floating(self.dtype)) {
        return self.clone();
    }
    const auto replace = [](auto x, auto nan, auto high, auto low) {
        const auto infinite = x > 0 ? high : low;
        return std::isnan(x) ? nan : (std::isinf(x) ? infinite : x);
    };
    const double largest = largest_finite(self.dtype);
    return map(self.dtype, on_floats(replace),
               {self, args.tensor_or("nan", 0.0), args.tensor_or("posinf", largest),
                args.tensor_or("neginf", -largest)});
}

Returns round_to_decimals(const Arguments& args) {
    const Array self = args["self"];
    const double decimals = args.real("decimals");
    const Formula formula =
        decimals < 0 ? on_floats([](auto x, auto unit) { return std::nearbyint(x / unit) * unit; })
                     : on_floats([](auto x, auto unit) { return std::nearbyint(x * unit) / unit; });
    return map(self.dtype, formula, {self, std::pow(10.0, std::abs(decimals))});
}

Returns logit(const Arguments& args) {
    const auto formula = [](auto x, auto eps) {
        x = eps < 0 ? x : (x < eps ? eps : minimum(x, 1 - eps));
        return std::log(x / (1 - x));
    };
    const Array self = args["self"];
    return map(floating_type(self.dtype), on_floats(formula), {self, args.tensor_or("eps", -1)});
}

void define_real_functions(Table& table) {
    const auto add = [&](std::string_view name, auto function) {
        Formula formula = on_floats(function);
        formula.cost = 8;
        add_pointwise(table, name, "self", formula, Yields::Floating);
    };
    add("acos", [](auto x) { return std::acos(x); });
    add("acosh", [](auto x) { return std::acosh(x); });
    add("asin", [](auto x) { return std::asin(x); });
    add("asinh", [](auto x) { return std::asinh(x); });
    add("atan", [](auto x) { return std::atan(x); });
    add("atanh", [](auto x) { return std::atanh(x); });

    add("cosh", [](auto x) { return std::cosh(x); });
    add("deg2rad", [](auto x) { return x * (std::numbers::pi / 180); });

    add("erfc", [](auto x) { return std::erfc(x); });
    add("erfinv", [](auto x) { return inverse_erf(x); });
    add("exp2", [](auto x) { return std::exp2(x); });
    add("expm1", [](auto x) { return std::expm1(x); });
    add("lgamma", [](auto x) {
        int sign = 0;
        return lgamma_r(x, &sign);
    });

    add("log10", [](auto x) { return std::log10(x); });
    add("log1p", [](auto x) { return std::log1p(x); });
    add("log2", [](auto x) { return std::log2(x); });
    add("rad2deg", [](auto x) { return x * (180 / std::numbers::pi); });
    add("reciprocal", [](auto x) { return 1 / x; });
    add("rsqrt", [](auto x) { return 1 / std::sqrt(x); });

    add("sinc", [](auto x) {
        const auto angle = std::numbers::pi_v<decltype(x)> * x;
        return x == 0 ? 1 : std::sin(angle) / angle;
    });
    add("sinh", [](auto x) { return std::sinh(x); });
    add("sqrt", [](auto x) { return std::sqrt(x); });
    add("tan", [](auto x) { return std::tan(x); });
    table.add("logit", "self eps=None", logit);
}

void define_vectorized(Table& table) {
    const auto add = [&](std::string_view name, const Formula& formula) {
        add_pointwise(table, name, "self", formula, Yields::Floating);
    };
    const simd::Routines& routines = simd::routines();
    add("cos", vectorized(routines.cos, [](double x) { return std::cos(x); }));
    add("erf", vectorized(routines.erf, [](double x) { return std::erf(x); }));
    add("exp", exp_formula());
    add("log", vectorized(routines.log, [](double x) { return std::log(x); }));
    add("sin", vectorized(routines.sin, [](double x) { return std::sin(x); }));
    add("tanh", tanh_formula());
}

void define_rounding(Table& table) {
    const auto add = [&](std::string_view name, auto function) {
        add_pointwise(table, name, "self", on_floats(function) | on_integers(std::identity()),
                      Yields::Numeric);
    };
    add("ceil", [](auto x) { return std::ceil(x); });
    add("floor", [](auto x) { return std::floor(x); });
    add("round", [](auto x) { return std::nearbyint(x); });
    add("trunc", [](auto x) { return std::trunc(x); });
    table.add("round", "self decimals", round_to_decimals);
    add_pointwise(table, "frac", "self", on_floats([](auto x) { return x - std::trunc(x); }));
}

}  // namespace

Formula exp_formula() {
    return vectorized(simd::routines().exp, [](double x) { return std::exp(x); });
}

Formula tanh_formula() {
    return vectorized(simd::routines().tanh, [](double x) { return std::tanh(x); });
}

void define_unary(Table& table) {
    define_real_functions(table);
    define_vectorized(table);
    define_rounding(table);
    add_pointwise(table, "abs", "self", on_numbers([](auto x) { return std::abs(x); }),
                  Yields::Numeric);
    add_pointwise(table, "neg", "self", on_numbers(std::negate()), Yields::Numeric);
    for (const std::string_view name : {"sign", "sgn"}) {
        add_pointwise(table, name, "self", on_numbers([](auto x) { return (x > 0) - (x < 0); }));
    }
    add_pointwise(table, "bitwise_not", "self",
                  on_integers(std::bit_not()) | on_truths(std::logical_not()));
    table.add("nan_to_num", "self nan=None posinf=None neginf=None", nan_to_num);
}

}  // namespace traceglass::kernels
