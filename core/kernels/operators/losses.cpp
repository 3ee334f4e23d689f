// Loss functions and their gradients.
#include "core/kernels/array/shapes.h"
#include "core/kernels/operators/families.h"
#include "core/kernels/operators/gathering.h"
#include "core/kernels/operators/pointwise.h"
#include "core/kernels/operators/reductions.h"

namespace traceglass::kernels {
namespace {

enum class Reduction : std::uint8_t { None, Mean, Sum };

Reduction reduction_of(const Arguments& args) {
    const Index number = args.integer("reduction");
    require(number >= 0 && number <= 2, "reduction must be from 0 to 2, not {}", number);
    return static_cast<Reduction>(number);
}

// The targets of a negative log likelihood, each with the size 1 in the dimension of the classes.
struct Targets {
    Index dim;
    Array counted;  // False where the target is ignored.
    Array classes;
    Array weights;

    explicit Targets(const Arguments& args)
        : dim(args["self"].rank() > 1 ? 1 : 0), counted(0), classes(args["target"]), weights(1) {
        const Array self = args["self"];
        require_floating(self, "self");
        require(!is_floating(classes.dtype), "target must have an integer dtype");
        require_rank(self, "self", 1, 4);
        const Dims sizes = replaced(self.sizes, dim, 1);
        if (self.rank() > 1) {
            require_sizes(classes, "target", self.Window::select(dim, 0).sizes);
        }
        classes = classes.to(ScalarType::Long).reshape(sizes);
        counted = map(ScalarType::Long, on_integers(std::not_equal_to()),
                      {classes, args["ignore_index"]});
        classes = classes * counted;
        weights = counted.to(compute_type(self.dtype));
        if (args.has("weight")) {
            const Array of_class = args["weight"].reshape({self.size(dim)}).to(weights.dtype);
            weights = where(counted, take(select_slices(of_class, 0, classes)), 0);
        }
    }
};

Returns negative_log_likelihood(const Arguments& args) {
    const Array self = args["self"];
    const Targets targets(args);
    const Array losses = where(
        targets.counted, targets.weights * gather(self, targets.dim, targets.classes) * -1, 0);
    const Array total_weight = sum(targets.weights);
    if (reduction_of(args) == Reduction::None && self.rank() > 1) {
        return {losses.select(targets.dim, 0).packed(self.dtype), zeros(self.dtype, {})};
    }
    const Array loss =
        reduction_of(args) == Reduction::Mean ? sum(losses) / total_weight : sum(losses);
    return {loss.to(self.dtype), total_weight.to(self.dtype)};
}

Returns negative_log_likelihood_backward(const Arguments& args) {
    const Array self = args["self"];
    const Targets targets(args);
    const Array gradient = args["grad_output"];
    Array terms = targets.weights *
                  gradient.reshape(gradient.numel() == 1 ? Dims{} : targets.classes.sizes) * -1;
    if (reduction_of(args) == Reduction::Mean) {
        terms = terms / args["total_weight"];
    }
    Array result = zeros(self.dtype, self.sizes);
    put(select_elements(result, targets.dim, targets.classes), where(targets.counted, terms, 0),
        Combine::Replace);
    return result;
}

// Defines a loss and its gradient from formulas of a prediction, a target and the loss's parameter.
void add_loss(Table& table, std::string_view name, std::string_view options,
              std::string_view parameter, const Formula& loss, const Formula& slope = {}) {
    const auto terms = [=](const Arguments& args, const Formula& formula) {
        const Array self = args["self"];
        const Array target = args["target"];
        const ScalarType dtype = common_type(std::array{&self, &target});
        require(!args.has("delta") || args.real("delta") > 0, "delta must be positive");
        Array result =
            map(compute_type(dtype), formula, {self, target, args.tensor_or(parameter, 1)});
        return std::pair(args.has("weight") ? result * args["weight"] : result, dtype);
    };
    table.add(name, fmt::format("self target {}", options), [=](const Arguments& args) {
        const auto [losses, dtype] = terms(args, loss);
        if (reduction_of(args) == Reduction::None) {
            return Returns(losses.to(dtype));
        }
        const Index count = reduction_of(args) == Reduction::Mean ? losses.numel() : 1;
        return Returns((sum(losses) / count).to(dtype));
    });
    if (slope.on_float == nullptr) {
        return;
    }
    table.add(fmt::format("{}_backward", name), fmt::format("grad_output self target {}", options),
              [=](const Arguments& args) {
                  const auto [slopes, dtype] = terms(args, slope);
                  const Index count =
                      reduction_of(args) == Reduction::Mean ? args["self"].numel() : 1;
                  return Returns((slopes * args["grad_output"] / count).to(dtype));
              });
}

template <typename T>
T huber(T difference, T delta) {
    const T distance = std::abs(difference);
    return distance < delta ? distance * distance / 2 : delta * (distance - delta / 2);
}

void define_distances(Table& table) {
    add_loss(table, "mse_loss", "reduction=1", {},
             on_floats([](auto x, auto y, auto) { return (x - y) * (x - y); }),
             on_floats([](auto x, auto y, auto) { return 2 * (x - y); }));
    add_loss(table, "huber_loss", "reduction=1 delta=1", "delta",
             on_floats([](auto x, auto y, auto delta) { return huber(x - y, delta); }),
             on_floats([](auto x, auto y, auto delta) { return clamp(x - y, -delta, delta); }));
    add_loss(table, "smooth_l1_loss", "reduction=1 beta=1", "beta",
             on_floats([](auto x, auto y, auto beta) {
                 return beta == 0 ? std::abs(x - y) : huber(x - y, beta) / beta;
             }),
             on_floats([](auto x, auto y, auto beta) { return clamp((x - y) / beta, -1, 1); }));
}

void define_cross_entropies(Table& table) {
    const auto entropy = [](auto x, auto y, auto) {
        require(x >= 0 && x <= 1 && y >= 0 && y <= 1, "self and target must be from 0 to 1");
        constexpr decltype(x) kLeast = -100;
        return (y - 1) * maximum(std::log1p(-x), kLeast) - y * maximum(std::log(x), kLeast);
    };
    add_loss(table, "binary_cross_entropy", "weight=None reduction=1", {}, on_floats(entropy),
             on_floats([](auto x, auto y, auto) {
                 return (x - y) / maximum<double>((1 - x) * x, 1e-12);
             }));
    const auto from_logits = [](auto x, auto y, auto positive) {
        return (1 - y) * x + (1 + (positive - 1) * y) * log_add_exp<decltype(x)>(0, -x);
    };
    add_loss(table, "binary_cross_entropy_with_logits", "weight=None pos_weight=None reduction=1",
             "pos_weight", on_floats(from_logits));
}

}  // namespace

void define_losses(Table& table) {
    for (const std::string name : {"nll_loss", "nll_loss2d"}) {
        table.add(name + "_forward", "self target weight reduction ignore_index",
                  negative_log_likelihood);
        table.add(name + "_backward",
                  "grad_output self target weight reduction ignore_index total_weight",
                  negative_log_likelihood_backward);
    }
    define_distances(table);
    define_cross_entropies(table);
}

}  // namespace traceglass::kernels
