// Softmax in its three forms, and its gradients.
#include "core/kernels/operators/softmax.h"

#include <algorithm>

#include "core/kernels/array/lines.h"
#include "core/kernels/array/shapes.h"
#include "core/kernels/operators/families.h"
#include "core/kernels/operators/pointwise.h"
#include "core/kernels/operators/reductions.h"

namespace traceglass::kernels {
namespace {

// The loops of one line, on vectors for Float.

float greatest(const float* values, Index count) {
    return simd::routines().maximum(values, count);
}

double greatest(const double* values, Index count) {
    return *std::max_element(values, values + count);
}

double shifted_exp(float* result, const float* values, Index count, float shift) {
    return simd::routines().shifted_exp(result, values, count, shift);
}

double shifted_exp(double* result, const double* values, Index count, double shift) {
    double total = 0;
    for (Index i = 0; i < count; ++i) {
        result[i] = std::exp(values[i] - shift);
        total += result[i];
    }
    return total;
}

void rescale(float* result, const float* values, Index count, float shift, float scale) {
    simd::routines().normalize(result, values, count, shift, scale, nullptr, nullptr);
}

void rescale(double* result, const double* values, Index count, double shift, double scale) {
    std::transform(values, values + count, result, [=](double x) { return (x - shift) * scale; });
}

template <Softmax Kind>
Returns forward(const Arguments& args) {
    const Array self = args.at(0);
    const ScalarType dtype =
        args.flag("half_to_float") ? ScalarType::Float : args.dtype(self.dtype);
    return softmax(self.to(dtype), args.integer("dim"), Kind).to(dtype);
}

template <Softmax Kind>
Returns backward(const Arguments& args) {
    const Array gradient = widened(args["grad_output"]);
    const Array output = args["output"];
    require_floating(output, "output");
    require_sizes(gradient, "grad_output", output.sizes);
    const Dims dim{args.integer("dim")};
    const auto* dtype = args.literal("input_dtype").as<ScalarType>();
    require(dtype != nullptr, "input_dtype must be a dtype");
    if (Kind == Softmax::Log) {
        const auto formula = [](auto g, auto share, auto total) { return g - share * total; };
        return map(*dtype, on_floats(formula),
                   {gradient, map(gradient.dtype, exp_formula(), {output}), sum(gradient, dim)});
    }
    return map(*dtype, on_floats([](auto g, auto y, auto total) { return y * (g - total); }),
               {gradient, output, sum(gradient * output, dim)});
}

}  // namespace

template <typename T>
T softmax_line(T* result, const T* values, Index count, Softmax kind) {
    const T top = count == 0 ? 0 : greatest(values, count);
    if (kind == Softmax::Safe && (count == 0 || top == -HUGE_VAL) &&
        std::none_of(values, values + count, is_nan<T>)) {
        std::fill_n(result, count, 0);
        return 0;
    }
    const double total = shifted_exp(result, values, count, top);
    const auto log_total = static_cast<T>(std::log(total));
    if (kind == Softmax::Log) {
        // Subtracting their sum at once would lose the digits of the smaller.
        rescale(result, values, count, top, 1);
        rescale(result, result, count, log_total, 1);
    } else {
        rescale(result, result, count, 0, static_cast<T>(1 / total));
    }
    return top + log_total;
}

template float softmax_line(float*, const float*, Index, Softmax);
template double softmax_line(double*, const double*, Index, Softmax);

Array softmax(const Array& array, Index dim, Softmax kind) {
    require_floating(array, "self");
    const Lines lines(array, dim);
    const Array made = lines.make(lines.dtype(), lines.length());
    with_floating_type(array.dtype, [&]<typename T>(T) {
        const auto compute = [&](Index line) {
            softmax_line(made.data<T>() + line * lines.length(), lines.line<T>(line),
                         lines.length(), kind);
        };
        lines.for_each(compute, 4);
    });
    return lines.restore(made, lines.dtype());
}

void define_softmax(Table& table) {
    table.add("_softmax", "self dim half_to_float=False", forward<Softmax::Plain>);
    table.add("_log_softmax", "self dim half_to_float=False", forward<Softmax::Log>);
    table.add("_safe_softmax", "self dim dtype=None", forward<Softmax::Safe>);
    table.add("_softmax_backward_data", "grad_output output dim input_dtype",
              backward<Softmax::Plain>);
    table.add("_log_softmax_backward_data", "grad_output output dim input_dtype",
              backward<Softmax::Log>);
}

}  // namespace traceglass::kernels
