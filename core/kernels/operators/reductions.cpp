// Sums, products, statistics and norms over some dimensions, and running totals along one.
#include "core/kernels/operators/reductions.h"

#include <algorithm>
#include <numeric>

#include "core/kernels/array/lines.h"
#include "core/kernels/array/shapes.h"
#include "core/kernels/operators/families.h"
#include "core/kernels/operators/pointwise.h"

namespace traceglass::kernels {
namespace {

// Running results are kept in this, as in PyTorch.
template <typename T>
using Wide = std::conditional_t<std::is_integral_v<T>, Index, double>;

template <typename T>
Wide<T> total(const T* values, Index count) {
    if constexpr (std::is_same_v<T, float>) {
        return simd::routines().sum(values, count);
    } else {
        return std::accumulate(values, values + count, T{});
    }
}

// `reduce(values, count)` gives the result for one line.
template <typename Reduce>
Array reduce_lines(const Lines& lines, ScalarType dtype, bool keepdim, Reduce reduce) {
    const Array made = lines.make(lines.dtype(), 1);
    with_compute_type(lines.dtype(), [&]<typename T>(T) {
        lines.for_each([&](Index i) {
            made.data<T>()[i] = static_cast<T>(reduce(lines.line<T>(i), lines.length()));
        });
    });
    return lines.reduced(made, dtype, keepdim);
}

constexpr auto kSum = [](const auto* values, Index count) { return total(values, count); };
constexpr auto kMean = [](const auto* values, Index count) {
    return static_cast<double>(total(values, count)) / static_cast<double>(count);
};

// The lines of `array` over the argument `dim`, where None or an empty list means all dimensions.
Lines lines_of(const Arguments& args, const Array& array, ScalarType dtype) {
    const Dims dims = args.integers("dim");
    return {array, dims.empty() ? all_dims(array) : dims, dtype};
}

template <typename Reduce>
Array reduce_as(const Arguments& args, const Array& array, ScalarType dtype, Reduce reduce) {
    return reduce_lines(lines_of(args, array, dtype), dtype, args.flag("keepdim"), reduce);
}

ScalarType total_type(const Arguments& args) {
    const ScalarType dtype = args["self"].dtype;
    return args.dtype(is_floating(dtype) ? dtype : ScalarType::Long);
}

ScalarType floating_result_type(const Arguments& args) {
    const ScalarType dtype = args.dtype(args["self"].dtype);
    require(is_floating(dtype), "it needs a floating dtype, not {}", scalar_name(dtype));
    return dtype;
}

Returns nansum(const Arguments& args) {
    const Array self = args["self"];
    const Array known =
        map(self.dtype, on_numbers([](auto x) { return is_nan(x) ? 0 : x; }), {self});
    return reduce_as(args, known, total_type(args), kSum);
}

Returns prod(const Arguments& args) {
    return reduce_as(args, args["self"], total_type(args),
                     []<typename T>(const T* values, Index n) {
                         return std::accumulate(values, values + n, T{1}, std::multiplies());
                     });
}

template <bool All>
Returns quantify(const Arguments& args) {
    const Array self = args["self"];
    const Lines lines(self, args.has("dim") ? args.integers("dim") : all_dims(self),
                      ScalarType::Bool);
    const ScalarType dtype = self.dtype == ScalarType::Byte ? self.dtype : ScalarType::Bool;
    return reduce_lines(lines, dtype, args.flag("keepdim"), [](const auto* values, Index count) {
        return All ? total(values, count) == count : total(values, count) > 0;
    });
}

Returns count_nonzero(const Arguments& args) {
    return reduce_as(args, args["self"].to(ScalarType::Bool), ScalarType::Long, kSum);
}

Array variance(const Arguments& args, bool root) {
    const Array self = args["self"];
    require_floating(self, "self");
    const double correction = args.has("correction") ? args.real("correction") : 1;
    return reduce_as(args, self, self.dtype, [=]<typename T>(const T* values, Index count) {
        double result = 0;
        if constexpr (std::is_floating_point_v<T>) {
            const double freedom = std::max(static_cast<double>(count) - correction, 0.0);
            result = moments(values, count).squares / freedom;
        }
        return root ? std::sqrt(result) : result;
    });
}

template <bool Root>
Returns spread(const Arguments& args) {
    return variance(args, Root);
}

template <bool Root>
Returns spread_and_mean(const Arguments& args) {
    return {variance(args, Root), reduce_as(args, args["self"], args["self"].dtype, kMean)};
}

template <typename T>
double line_norm(const T* values, Index count, double order) {
    if (order == 2) {
        if constexpr (std::is_same_v<T, float>) {
            return std::sqrt(simd::routines().squared_deviation(values, count, 0));
        }
    }
    double result = order == -HUGE_VAL ? HUGE_VAL : 0;
    for (Index i = 0; i < count; ++i) {
        const auto x = static_cast<double>(std::abs(values[i]));
        if (std::isinf(order)) {
            result = order > 0 ? maximum(result, x) : minimum(result, x);
        } else {
            result += order == 0 ? static_cast<double>(x != 0) : std::pow(x, order);
        }
    }
    return order == 0 || std::isinf(order) ? result : std::pow(result, 1 / order);
}

Returns norm(const Arguments& args) {
    const double order = args.at(1).real();
    return reduce_as(
        args, args["self"], floating_result_type(args),
        [=](const auto* values, Index count) { return line_norm(values, count, order); });
}

Returns pairwise_distances(const Arguments& args) {
    const Array first = args["x1"];
    require_floating(first, "x1");
    require(first.size(-1) == args["x2"].size(-1) && args.real("p") >= 0,
            "x1 and x2 must have equally long rows, and p must not be negative");
    const Lines differences(widened(first).unsqueeze(-2) - args["x2"].unsqueeze(-3), -1);
    const double order = args.real("p");
    return reduce_lines(differences, first.dtype, false, [=](const auto* values, Index count) {
        return line_norm(values, count, order);
    });
}

Returns logsumexp(const Arguments& args) {
    const Array self = args["self"];
    return reduce_as(args, self, floating_type(self.dtype), [](const auto* values, Index count) {
        const double top = count > 0 ? *std::max_element(values, values + count) : 0;
        const double shift = std::isinf(top) ? 0 : top;
        double result = 0;
        for (Index i = 0; i < count; ++i) {
            result += std::exp(values[i] - shift);
        }
        return std::log(result) + shift;
    });
}

template <typename Combine>
Returns scan(const Arguments& args, ScalarType dtype, Combine combine) {
    const Lines lines(args["self"], {args.integer("dim")}, dtype);
    const Array made = lines.make(lines.dtype(), lines.length());
    with_compute_type(dtype, [&]<typename T>(T) {
        lines.for_each([&](Index line) {
            const T* values = lines.line<T>(line);
            T* results = made.data<T>() + line * lines.length();
            Wide<T> running = 0;
            for (Index i = 0; i < lines.length(); ++i) {
                running = i == 0 ? values[i] : combine(running, values[i]);
                results[i] = static_cast<T>(running);
            }
        });
    });
    return lines.restore(made, dtype);
}

}  // namespace

Dims all_dims(const Array& array) {
    Dims dims(array.rank());
    std::iota(dims.begin(), dims.end(), 0);
    return dims;
}

Array sum(const Array& array, const Dims& dims, bool keepdim) {
    const ScalarType type = compute_type(array.dtype);
    return reduce_lines({array, dims, type}, type, keepdim, kSum);
}

Array mean(const Array& array, const Dims& dims, bool keepdim) {
    const ScalarType type = compute_type(array.dtype);
    return reduce_lines({array, dims, type}, type, keepdim, kMean);
}

Array sum(const Array& array) {
    return sum(array, all_dims(array), false);
}

Moments moments(const float* values, Index count) {
    const double center = kMean(values, count);
    return {center, simd::routines().squared_deviation(values, count, static_cast<float>(center))};
}

Moments moments(const double* values, Index count) {
    Moments result{kMean(values, count), 0};
    for (Index i = 0; i < count; ++i) {
        result.squares += (values[i] - result.mean) * (values[i] - result.mean);
    }
    return result;
}

void define_reductions(Table& table) {
    constexpr std::string_view kTotal = "self dim=None keepdim=False dtype=None";
    table.add("sum", kTotal, [](const Arguments& args) {
        return Returns(reduce_as(args, args["self"], total_type(args), kSum));
    });
    table.add("mean", kTotal, [](const Arguments& args) {
        return Returns(reduce_as(args, args["self"], floating_result_type(args), kMean));
    });
    table.add("nansum", kTotal, nansum);
    table.add("prod", kTotal, prod);
    table.add("all", "self dim=None keepdim=False", quantify<true>);
    table.add("any", "self dim=None keepdim=False", quantify<false>);
    table.add("count_nonzero", "self dim=None", count_nonzero);
    constexpr std::string_view kSpread = "self dim=None correction=None keepdim=False";
    table.add("var", kSpread, spread<false>);
    table.add("std", kSpread, spread<true>);
    table.add("var_mean", kSpread, spread_and_mean<false>);
    table.add("std_mean", kSpread, spread_and_mean<true>);
    table.add("linalg_vector_norm", "self ord=2 dim=None keepdim=False dtype=None", norm);
    table.add("norm", "self p=2 dim=None keepdim=False dtype=None", norm);
    table.add("_cdist_forward", "x1 x2 p compute_mode", pairwise_distances);
    table.add("trace", "self", [](const Arguments& args) {
        require_rank(args["self"], "self", 2, 2);
        return Returns(reduce_as(args, args["self"].diagonal(0, 0, 1), total_type(args), kSum));
    });
    table.add("logsumexp", "self dim keepdim=False", logsumexp);
    table.add("cumsum", "self dim dtype=None",
              [](const Arguments& args) { return scan(args, total_type(args), std::plus()); });
    table.add("cumprod", "self dim dtype=None", [](const Arguments& args) {
        return scan(args, total_type(args), std::multiplies());
    });
    table.add("logcumsumexp", "self dim", [](const Arguments& args) {
        return scan(args, floating_result_type(args), log_add_exp<double>);
    });
}

}  // namespace traceglass::kernels
