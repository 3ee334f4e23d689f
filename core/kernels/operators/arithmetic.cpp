// Arithmetic on corresponding elements of several tensors.
#include <numeric>

#include "core/kernels/array/shapes.h"
#include "core/kernels/operators/families.h"
#include "core/kernels/operators/pointwise.h"

namespace traceglass::kernels {
namespace {

// `first + alpha * second`, or with a minus.
template <typename Operation>
Array scaled_sum(const Arguments& args, const Array& first, const Array& second) {
    if (const auto* alpha = args.literal("alpha").as<Index>(); alpha != nullptr && *alpha == 1) {
        return apply({on_numbers(Operation())}, args, first, second);
    }
    const Array alpha = args["alpha"];
    const std::array inputs{&first, &second, &alpha};
    require(!is_floating(alpha.dtype) || is_floating(common_type({inputs.data(), 2})),
            "alpha must be an integer, because the operands are");
    return apply({on_numbers([](auto a, auto b, auto scale) { return Operation()(a, scale * b); })},
                 args, inputs, 2);
}

Returns add(const Arguments& args) {
    return scaled_sum<std::plus<>>(args, args.at(0), args.at(1));
}

Array subtract(const Arguments& args, const Array& first, const Array& second) {
    require(first.dtype != ScalarType::Bool && second.dtype != ScalarType::Bool,
            "Bool tensors cannot be subtracted; use logical_xor or logical_not");
    return scaled_sum<std::minus<>>(args, first, second);
}

Returns mul(const Arguments& args) {
    return apply({on_numbers(std::multiplies()), Yields::Common, true}, args, args.at(0),
                 args.at(1));
}

// The least integer divided by -1 would trap like a division by zero, so both have it apart.
Index quotient(Index dividend, Index divisor) {
    require(divisor != 0, "integer division by zero");
    return divisor == -1 ? -dividend : dividend / divisor;
}

template <typename T>
T truncated_remainder(T dividend, T divisor) {
    if constexpr (std::is_integral_v<T>) {
        return dividend - quotient(dividend, divisor) * divisor;
    } else {
        return std::fmod(dividend, divisor);
    }
}

template <typename T>
bool rounds_up(T remainder, T divisor) {
    return remainder != 0 && (remainder < 0) != (divisor < 0);
}

template <typename T>
T floored_quotient(T dividend, T divisor) {
    const T remainder = truncated_remainder(dividend, divisor);
    const T correction = rounds_up(remainder, divisor) ? 1 : 0;
    if constexpr (std::is_integral_v<T>) {
        return quotient(dividend, divisor) - correction;
    } else {
        // Flooring the rounded quotient would be off by one just below an integer.
        const T whole = std::nearbyint((dividend - remainder) / divisor - correction);
        return divisor == 0 ? dividend / divisor : std::copysign(whole, dividend / divisor);
    }
}

Returns floor_divide(const Arguments& args) {
    const Formula formula = on_numbers([](auto a, auto b) { return floored_quotient(a, b); });
    return apply({formula, Yields::Numeric, true}, args, args.at(0), args.at(1));
}

Returns div(const Arguments& args) {
    if (!args.has("rounding_mode")) {
        return apply({on_floats(std::divides()), Yields::Floating, true}, args, args.at(0),
                     args.at(1));
    }
    if (args.choice("rounding_mode", {"floor", "trunc"}) == 0) {
        return floor_divide(args);
    }
    const Array self = args["self"];
    const Array other = args["other"];
    if (is_floating(self.dtype) || is_floating(other.dtype)) {
        // PyTorch rounds a quotient of two tensors to their dtype before it truncates.
        const ScalarType dtype = common_type(std::array{&self, &other});
        const bool exact = other.numel() == 1;
        const Array ratio = map(exact ? compute_type(dtype) : dtype, on_floats(std::divides()),
                                {self.to(dtype), exact ? other : other.to(dtype)});
        return map(dtype, on_floats([](auto x) { return std::trunc(x); }), {ratio});
    }
    return apply({on_integers([](Index a, Index b) { return quotient(a, b); }), Yields::Numeric},
                 args, self, other);
}

Index integer_power(Index base, Index exponent) {
    if (exponent < 0 && base != 1 && base != -1) {
        return 0;
    }
    Index result = 1;
    for (auto bits = static_cast<std::uint64_t>(exponent); bits != 0; bits >>= 1) {
        result *= (bits & 1) != 0 ? base : 1;
        base *= base;
    }
    return result;
}

// The powers that have a faster formula than `pow`.
Formula fixed_power(double exponent) {
    if (exponent == 2) {
        return on_floats([](auto x, auto) { return x * x; });
    }
    if (exponent == 3) {
        return on_floats([](auto x, auto) { return x * x * x; });
    }
    if (exponent == 0.5) {
        return on_floats([](auto x, auto) { return std::sqrt(x); });
    }
    if (exponent == -0.5) {
        return on_floats([](auto x, auto) { return 1 / std::sqrt(x); });
    }
    return {};
}

Returns pow(const Arguments& args) {
    const Array self = args["self"];
    const Array exponent = args["exponent"];
    Formula formula = on_floats([](auto x, auto y) { return std::pow(x, y); }) |
                      on_integers([](Index x, Index y) { return integer_power(x, y); });
    if (exponent.is_number()) {
        require(is_floating(self.dtype) || is_floating(exponent.dtype) || exponent.real() >= 0,
                "integers cannot be raised to a negative integer power");
        formula = fixed_power(exponent.real()) | formula;
    }
    return apply({formula}, args, self, exponent);
}

Returns clamp_between(const Arguments& args) {
    require(args.has("min") || args.has("max"), "min and max cannot both be None");
    if (args.has("min") && args.has("max")) {
        const auto between = [](auto x, auto low, auto high) {
            return std::isunordered(low, high) ? low + high : clamp(x, low, high);
        };
        return apply({on_numbers(between)}, args, args["self"], args["min"], args["max"]);
    }
    const Formula formula = args.has("min")
                                ? on_numbers([](auto x, auto low) { return maximum(x, low); })
                                : on_numbers([](auto x, auto high) { return minimum(x, high); });
    return apply({formula}, args, args["self"], args[args.has("min") ? "min" : "max"]);
}

void define_extremes(Table& table) {
    for (const std::string_view name : {"maximum", "max"}) {
        add_pointwise(table, name, "self other",
                      on_numbers([](auto a, auto b) { return maximum(a, b); }));
    }
    for (const std::string_view name : {"minimum", "min"}) {
        add_pointwise(table, name, "self other",
                      on_numbers([](auto a, auto b) { return minimum(a, b); }));
    }
    add_pointwise(table, "fmax", "self other",
                  on_numbers([](auto a, auto b) { return a > b || is_nan(b) ? a : b; }));
    add_pointwise(table, "fmin", "self other",
                  on_numbers([](auto a, auto b) { return a < b || is_nan(b) ? a : b; }));
    table.add("clamp", "self min=None max=None", clamp_between);
    table.add("clamp_min", "self min", clamp_between);
    table.add("clamp_max", "self max", clamp_between);
}

void define_bitwise(Table& table) {
    const auto add = [&](std::string_view name, auto function) {
        add_pointwise(table, name, "self other", on_integers(function));
    };
    const auto add_logic = [&]<typename Operation>(std::string_view name, Operation operation) {
        add_pointwise(table, name, "self other",
                      on_integers(operation) |
                          on_truths([](auto a, auto b) { return Operation()(a != 0, b != 0); }));
    };
    add_logic("bitwise_and", std::bit_and());
    add_logic("bitwise_or", std::bit_or());
    add_logic("bitwise_xor", std::bit_xor());
    for (const std::string_view name : {"bitwise_left_shift", "__lshift__"}) {
        add(name, [](Index a, Index b) { return b < 0 || b > 63 ? 0 : a << b; });
    }
    for (const std::string_view name : {"bitwise_right_shift", "__rshift__"}) {
        add(name, [](Index a, Index b) { return a >> (b < 0 || b > 63 ? 63 : b); });
    }
    add("gcd", [](Index a, Index b) {
        // As unsigned numbers, because the least Long has no magnitude.
        return std::gcd<std::uint64_t, std::uint64_t>(a < 0 ? -a : a, b < 0 ? -b : b);
    });
}

void define_real_functions(Table& table) {
    const auto add = [&](std::string_view name, auto function) {
        add_pointwise(table, name, "self other", on_floats(function), Yields::Floating);
    };
    add("atan2", [](auto a, auto b) { return std::atan2(a, b); });
    add("copysign", [](auto a, auto b) { return std::copysign(a, b); });
    add("hypot", [](auto a, auto b) { return std::hypot(a, b); });
    add("logaddexp", [](auto a, auto b) { return log_add_exp(a, b); });
    add("xlogy", [](auto a, auto b) { return a == 0 && !std::isnan(b) ? 0 : a * std::log(b); });
}

}  // namespace

void define_arithmetic(Table& table) {
    table.add("add", "self other alpha=1", add);
    table.add("sub", "self other alpha=1", [](const Arguments& args) {
        return Returns(subtract(args, args.at(0), args.at(1)));
    });
    table.add("rsub", "self other alpha=1", [](const Arguments& args) {
        return Returns(subtract(args, args.at(1), args.at(0)));
    });
    table.add("mul", "self other", mul);
    table.add("div", "self other rounding_mode=None", div);
    table.add("floor_divide", "self other", floor_divide);
    table.add("pow", "self exponent", pow);
    add_pointwise(table, "fmod", "self other",
                  on_numbers([](auto a, auto b) { return truncated_remainder(a, b); }),
                  Yields::Numeric);
    const auto remainder = [](auto a, auto b) {
        const auto truncated = truncated_remainder(a, b);
        return rounds_up(truncated, b) ? truncated + b : truncated;
    };
    add_pointwise(table, "remainder", "self other", on_numbers(remainder), Yields::Numeric);
    add_pointwise(table, "addcmul", "self tensor1 tensor2 value=1",
                  on_numbers([](auto x, auto a, auto b, auto scale) { return x + scale * a * b; }));
    add_pointwise(table, "addcdiv", "self tensor1 tensor2 value=1",
                  on_floats([](auto x, auto a, auto b, auto scale) { return x + scale * a / b; }));
    table.add("lerp", "self end weight", [](const Arguments& args) {
        const auto lerp = [](auto a, auto b, auto weight) {
            return std::abs(weight) < 0.5F ? a + weight * (b - a) : b - (b - a) * (1 - weight);
        };
        const std::array inputs{args["self"], args["end"], args["weight"]};
        require_dtype(inputs[1], "end", inputs[0].dtype);
        return Returns(
            apply({on_floats(lerp)}, args, std::array{&inputs[0], &inputs[1], &inputs[2]}, 2));
    });
    define_extremes(table);
    define_bitwise(table);
    define_real_functions(table);
}

}  // namespace traceglass::kernels
