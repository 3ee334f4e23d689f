// Operators that draw random numbers, from one generator that gives the same draws on any platform.
#include <algorithm>
#include <cmath>
#include <mutex>
#include <numbers>
#include <random>

#include "core/kernels/array/elementwise.h"
#include "core/kernels/array/shapes.h"
#include "core/kernels/kernels.h"
#include "core/kernels/operators/factories.h"
#include "core/kernels/operators/families.h"

namespace traceglass::kernels {
namespace {

// The distributions of <random> differ between standard libraries, so only its bits are used.
std::mutex generator_mutex;
std::mt19937_64 generator;

// Uniform in [0, 1), with `digits` random bits.
double unit(int digits = 53) {
    return std::ldexp(static_cast<double>(generator() >> (64 - digits)), -digits);
}

double standard_normal() {
    const double radius = std::sqrt(-2 * std::log1p(-unit()));
    return radius * std::cos(2 * std::numbers::pi * unit());
}

std::uint64_t below(std::uint64_t bound) {
    // Draws under this would make the small results more likely.
    const std::uint64_t skipped = -bound % bound;
    std::uint64_t bits = generator();
    while (bits < skipped) {
        bits = generator();
    }
    return bits % bound;
}

// An array of doubles or Longs, drawn in row-major order.
template <typename Draw>
Array draws(const Dims& sizes, Draw draw) {
    using T = decltype(draw());
    Array result = empty(std::is_integral_v<T> ? ScalarType::Long : ScalarType::Double, sizes);
    if (computing()) {
        const std::scoped_lock lock(generator_mutex);
        std::generate_n(result.data<T>(), result.numel(), draw);
    }
    return result;
}

Array floating_blank(const Arguments& args) {
    Array result = blank(args);
    require_floating(result, "the result");
    return result;
}

Returns uniform(const Arguments& args) {
    const Array result = floating_blank(args);
    const double low = args.tensor_or("from", 0).real();
    const double high = args.tensor_or("to", 1).real();
    require(low <= high, "from is {}, which is more than to, {}", low, high);
    // No more bits than the dtype holds, so that rounding cannot reach 1.
    const int digits = std::array{24, 53, 11, 8}.at(static_cast<std::size_t>(result.dtype));
    return filled(result, draws(result.sizes, [&] { return low + (high - low) * unit(digits); }));
}

Returns normal(const Arguments& args) {
    const Array result = floating_blank(args);
    const double mean = args.tensor_or("mean", 0).real();
    const double deviation = args.tensor_or("std", 1).real();
    require(deviation >= 0, "std must not be negative");
    return filled(result,
                  draws(result.sizes, [&] { return mean + deviation * standard_normal(); }));
}

Returns randint(const Arguments& args) {
    const Array result = blank(args, ScalarType::Long);
    const Index low = args.integer("low");
    const Index high = args.integer("high");
    require(low < high, "low is {}, which is not less than high, {}", low, high);
    require_fits(static_cast<double>(low), result.dtype);
    require_fits(high - 1, result.dtype);
    return filled(result,
                  draws(result.sizes, [&] { return low + static_cast<Index>(below(high - low)); }));
}

Returns randperm(const Arguments& args) {
    const Index count = args.integer("n");
    const ScalarType dtype = args.dtype(ScalarType::Long);
    const Array order = iota(count);
    require_fits(count - 1, dtype);
    if (computing()) {
        const std::scoped_lock lock(generator_mutex);
        for (Index i = count - 1; i > 0; --i) {
            std::swap(order.data<Index>()[i], order.data<Index>()[below(i + 1)]);
        }
    }
    return order.to(dtype);
}

Array coin_flips(const Dims& sizes, const Array& probability) {
    const auto flip = [](double draw, double chance) {
        require(chance >= 0 && chance <= 1, "a probability must be from 0 to 1, not {}", chance);
        return draw < chance;
    };
    return map(ScalarType::Double, on_floats(flip),
               {draws(sizes, [] { return unit(); }), probability});
}

Returns bernoulli(const Arguments& args) {
    const Array self = args["self"];
    const Array flips = coin_flips(self.sizes, args.tensor_or("p", args.in_place() ? 0.5 : self));
    return filled(blank(args), flips);
}

Returns dropout(const Arguments& args) {
    const Array input = args["input"];
    require_floating(input, "input");
    const double kept = args.has("train") && !args.flag("train") ? 1 : 1 - args.real("p");
    const Array mask = coin_flips(input.sizes, kept);
    return {input * (mask * (kept == 0 ? 0 : 1 / kept)), mask.to(ScalarType::Bool)};
}

// Draws one row's samples by walking the running total of its weights.
void sample_row(std::vector<double> weights, std::span<Index> samples, bool replacement) {
    const auto is_weight = [](double weight) { return weight >= 0 && std::isfinite(weight); };
    require(std::ranges::all_of(weights, is_weight), "a probability is negative, infinite or NaN");
    std::vector<double> totals(weights.size());
    for (Index& sample : samples) {
        if (!replacement || &sample == samples.data()) {
            std::partial_sum(weights.begin(), weights.end(), totals.begin());
        }
        require(!totals.empty() && totals.back() > 0, "too few categories have a probability");
        sample = std::ranges::lower_bound(totals, (1 - unit()) * totals.back()) - totals.begin();
        weights[sample] = 0;
    }
}

Returns multinomial(const Arguments& args) {
    require_floating(args["self"], "self");
    require_rank(args["self"], "self", 1, 2);
    const Array weights = args["self"].packed(ScalarType::Double);
    const Index count = args.integer("num_samples");
    require(count > 0, "num_samples must be positive, not {}", count);
    Array result = empty(ScalarType::Long, replaced(weights.sizes, weights.rank() - 1, count));
    const std::scoped_lock lock(generator_mutex);
    parallel_for(result.numel() / count, 0, [&](Index row) {
        const double* first = weights.data<double>() + row * weights.size(-1);
        sample_row({first, first + weights.size(-1)},
                   {result.data<Index>() + row * count, static_cast<std::size_t>(count)},
                   args.flag("replacement"));
    });
    return result;
}

}  // namespace

void set_seed(std::uint64_t seed) {
    const std::scoped_lock lock(generator_mutex);
    generator.seed(seed);
}

void define_random(Table& table) {
    table.add("rand", "size dtype=None", uniform);
    table.add("randn", "size dtype=None", normal);
    table.add("randint", "low=0 high size dtype=None", randint);
    table.add("rand_like", "self dtype=None memory_format=None", uniform);
    table.add("randn_like", "self dtype=None memory_format=None", normal);
    table.add("randint_like", "self low=0 high dtype=None memory_format=None", randint);
    table.add("randperm", "n dtype=None", randperm);
    table.add("uniform", "self from=0 to=1", uniform);
    table.add("normal", "self mean=0 std=1", normal);
    table.add("normal_functional", "self mean=0 std=1", normal);
    table.add("bernoulli", "self p=None", bernoulli);
    table.add("native_dropout", "input p train", dropout);
    table.add("multinomial", "self num_samples replacement=False", multinomial);
}

}  // namespace traceglass::kernels
