// Activation functions and their gradients.
#include <numbers>

#include "core/kernels/array/shapes.h"
#include "core/kernels/operators/families.h"
#include "core/kernels/operators/pointwise.h"

namespace traceglass::kernels {
namespace {

constexpr double kRootOfTwoOverPi = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
constexpr double kGeluCubic = 0.044715;

double normal_distribution(double x) {
    return std::erfc(-x / std::numbers::sqrt2) / 2;
}

double gelu_tanh_argument(double x) {
    return kRootOfTwoOverPi * (x + kGeluCubic * x * x * x);
}

bool approximates(const Arguments& args) {
    return args.choice("approximate", {"none", "tanh"}) == 1;
}

Returns gelu(const Arguments& args) {
    const Formula with_tanh = vectorized(simd::routines().gelu_tanh, [](double x) {
        return x * (1 + std::tanh(gelu_tanh_argument(x))) / 2;
    });
    return apply({approximates(args) ? with_tanh : gelu_formula()}, args, args.at(0));
}

Returns gelu_backward(const Arguments& args) {
    const auto exact = [](double gradient, double x) {
        return gradient *
               (normal_distribution(x) + x * std::exp(-x * x / 2) * kRootOfTwoOverPi / 2);
    };
    const auto with_tanh = [](double gradient, double x) {
        const double t = std::tanh(gelu_tanh_argument(x));
        const double slope = kRootOfTwoOverPi * (1 + 3 * kGeluCubic * x * x);
        return gradient * (1 + t + x * (1 - t * t) * slope) / 2;
    };
    return apply({approximates(args) ? on_floats(with_tanh)
                                     : vectorized(simd::routines().gelu_backward, exact)},
                 args, args["grad_output"], args["self"]);
}

Returns glu(const Arguments& args) {
    const Array self = args["self"];
    const Index dim = args.integer("dim");
    const Index half = self.size(dim) / 2;
    require(self.size(dim) % 2 == 0, "the halved dimension has the odd size {}", self.size(dim));
    const Array gate =
        map(compute_type(self.dtype), sigmoid_formula(), {self.narrow(dim, half, half)});
    return self.narrow(dim, 0, half) * gate;
}

Returns threshold(const Arguments& args) {
    const Array self = args["self"];
    return map(self.dtype,
               on_numbers([](auto x, auto limit, auto value) { return x <= limit ? value : x; }),
               {self, args["threshold"], args["value"]});
}

Returns log_sigmoid(const Arguments& args) {
    const Array self = args["self"].packed();
    const Array decay = map(compute_type(self.dtype),
                            on_floats([](auto x) { return std::exp(-std::abs(x)); }), {self});
    const auto formula = [](auto x, auto small) { return minimum(x, {}) - std::log1p(small); };
    // Only the CPU keeps the second result for the gradient.
    return {map(self.dtype, on_floats(formula), {self, decay}),
            self.device.kind == DeviceKind::CPU ? decay.to(self.dtype) : empty(self.dtype, {0})};
}

void define_forward(Table& table) {
    const auto add = [&](std::string_view name, std::string_view signature, auto function) {
        add_pointwise(table, name, signature, on_floats(function));
    };
    add_pointwise(table, "relu", "self", relu_formula(), Yields::Numeric);
    add_pointwise(table, "sigmoid", "self", sigmoid_formula(), Yields::Floating);
    add_pointwise(table, "silu", "self",
                  vectorized(simd::routines().silu, [](double x) { return x * sigmoid(x); }));
    add_pointwise(table, "hardtanh", "self min_val=-1 max_val=1",
                  on_numbers([](auto x, auto low, auto high) { return clamp(x, low, high); }),
                  Yields::Numeric);
    table.add("gelu", "self approximate=none", gelu);
    table.add("glu", "self dim=-1", glu);
    table.add("threshold", "self threshold value", threshold);
    table.add("log_sigmoid_forward", "self", log_sigmoid);
    add("hardsigmoid", "self", [](auto x) { return clamp(x + 3, 0, 6) / 6; });
    add("hardswish", "self", [](auto x) { return x * clamp(x + 3, 0, 6) / 6; });
    add_pointwise(table, "mish", "self", vectorized(simd::routines().mish, [](double x) {
                      return x * std::tanh(std::log1p(std::exp(x)));
                  }));
    const auto leaky = [](auto x, auto slope) { return x > 0 ? x : x * slope; };
    add("leaky_relu", "self negative_slope=0.01", leaky);
    add("_prelu_kernel", "self weight", leaky);
    const auto elu = [](double x, double alpha, double scale, double rate) {
        return x > 0 ? x * scale : std::expm1(x * rate) * alpha * scale;
    };
    add_pointwise(table, "elu", "self alpha=1 scale=1 input_scale=1",
                  vectorized(simd::routines().elu, elu));
    add("celu", "self alpha=1",
        [](auto x, auto alpha) { return x > 0 ? x : std::expm1(x / alpha) * alpha; });
    const auto softplus = [](double x, double beta, double limit) {
        return x * beta > limit ? x : std::log1p(std::exp(x * beta)) / beta;
    };
    add_pointwise(table, "softplus", "self beta=1 threshold=20",
                  vectorized(simd::routines().softplus, softplus));
    add("hardshrink", "self lambd=0.5",
        [](auto x, auto limit) { return std::abs(x) <= limit ? 0 : x; });
    add("softshrink", "self lambd=0.5",
        [](auto x, auto limit) { return x - clamp(x, -limit, limit); });
}

void define_backward(Table& table) {
    const auto add = [&](std::string_view name, std::string_view signature, auto function) {
        add_pointwise(table, name, signature, on_floats(function));
    };
    table.add("gelu_backward", "grad_output self approximate=none", gelu_backward);
    add("tanh_backward", "grad_output output", [](auto g, auto y) { return g * (1 - y * y); });
    add("sigmoid_backward", "grad_output output", [](auto g, auto y) { return g * (1 - y) * y; });
    const auto silu = [](double g, double x) {
        return g * sigmoid(x) * (1 + x * (1 - sigmoid(x)));
    };
    add_pointwise(table, "silu_backward", "grad_output self",
                  vectorized(simd::routines().silu_backward, silu));
    add("threshold_backward", "grad_output self threshold",
        [](auto g, auto x, auto limit) { return x <= limit ? 0 : g; });
    add("hardtanh_backward", "grad_output self min_val max_val",
        [](auto g, auto x, auto low, auto high) { return x <= low || x >= high ? 0 : g; });
    add("hardsigmoid_backward", "grad_output self",
        [](auto g, auto x) { return x > -3 && x < 3 ? g / 6 : 0; });
    add("hardswish_backward", "grad_output self",
        [](auto g, auto x) { return x <= -3 ? 0 : (x < 3 ? g * (x / 3 + 0.5F) : g); });
    add("leaky_relu_backward", "grad_output self negative_slope self_is_result",
        [](auto g, auto x, auto slope, auto) { return x > 0 ? g : g * slope; });
    add("softplus_backward", "grad_output self beta threshold",
        [](auto g, auto x, auto beta, auto limit) {
            return x * beta > limit ? g : g * sigmoid(x * beta);
        });
    add("elu_backward", "grad_output alpha scale input_scale is_result self_or_result",
        [](auto g, auto alpha, auto scale, auto rate, auto is_result, auto x) {
            const auto slope =
                is_result != 0 ? x + alpha * scale : alpha * scale * std::exp(x * rate);
            return x > 0 ? g * scale : g * rate * slope;
        });
    add_pointwise(table, "native_dropout_backward", "grad_output mask scale=1",
                  on_floats([](auto g, auto mask, auto scale) { return g * mask * scale; }),
                  Yields::Floating);
}

}  // namespace

Formula sigmoid_formula() {
    return vectorized(simd::routines().sigmoid, [](double x) { return sigmoid(x); });
}

Formula relu_formula() {
    return on_numbers([](auto x) { return x < 0 ? 0 : x; });
}

Formula gelu_formula() {
    return vectorized(simd::routines().gelu, [](double x) { return x * normal_distribution(x); });
}

void define_activations(Table& table) {
    define_forward(table);
    define_backward(table);
}

}  // namespace traceglass::kernels
