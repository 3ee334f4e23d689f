// Layer, group and batch normalization, and their gradients.
#include "core/kernels/operators/normalization.h"

#include "core/kernels/array/lines.h"
#include "core/kernels/array/shapes.h"
#include "core/kernels/operators/families.h"
#include "core/kernels/operators/pointwise.h"
#include "core/kernels/operators/reductions.h"

namespace traceglass::kernels {
namespace {

void normalize_line(float* result, const float* values, Index count, float shift, float scale,
                    const float* weights, const float* biases) {
    simd::routines().normalize(result, values, count, shift, scale, weights, biases);
}

void normalize_line(double* result, const double* values, Index count, double shift, double scale,
                    const double* weights, const double* biases) {
    for (Index i = 0; i < count; ++i) {
        result[i] = (values[i] - shift) * scale * (weights != nullptr ? weights[i] : 1) +
                    (biases != nullptr ? biases[i] : 0);
    }
}

// The dimensions of `input` that a layer norm over `shape` covers, and the others.
std::pair<Dims, Dims> layer_dims(const Array& input, const Dims& shape) {
    const Index first = input.rank() - std::ssize(shape);
    if (shape.empty() || first < 0 || part(input.sizes, first, input.rank()) != shape) {
        throw Error("the sizes of input must end in normalized_shape, {}", list_text(shape));
    }
    const Dims dims = all_dims(input);
    return {part(dims, first, input.rank()), part(dims, 0, first)};
}

// The CPU keeps statistics in the dtype of the parameters, and accelerators in the compute type.
ScalarType statistics_type(const Arguments& args) {
    const Array input = args["input"];
    if (input.device.kind != DeviceKind::CPU) {
        return compute_type(input.dtype);
    }
    return args.tensor_or("weight", args.tensor_or("bias", args.tensor_or("running_mean", input)))
        .dtype;
}

Returns native_layer_norm(const Arguments& args) {
    const Array input = args.at(0);
    const Normalized result =
        layer_norm(input, args.integers("normalized_shape"), args.optional("weight"),
                   args.optional("bias"), args.real("eps"));
    const ScalarType dtype = statistics_type(args);
    return {result.output.to(input.dtype), result.mean.to(dtype),
            result.inverse_deviation.to(dtype)};
}

// The gradient of the input of a normalization over `dims`, from that of its standardized output.
Array input_gradient(const Array& gradient, const Array& standardized,
                     const Array& inverse_deviation, const Dims& dims) {
    const auto formula = [](auto g, auto x, auto mean_g, auto mean_gx, auto scale) {
        return (g - mean_g - x * mean_gx) * scale;
    };
    return map(gradient.dtype, on_floats(formula),
               {gradient, standardized, mean(gradient, dims), mean(gradient * standardized, dims),
                inverse_deviation});
}

Array standardize(const Array& input, const Array& center, const Array& inverse_deviation) {
    return map(compute_type(input.dtype),
               on_floats([](auto x, auto shift, auto scale) { return (x - shift) * scale; }),
               {input, center, inverse_deviation});
}

// The gradients that `output_mask` asks for. The parameters' are sums over `dims`.
Returns gradients(const Arguments& args, const Array& of_input, const Array& of_output,
                  const Array& standardized, const Dims& dims) {
    const Array input = args["input"];
    const ScalarType parameter_type = args.tensor_or("weight", args.tensor_or("bias", input)).dtype;
    const Dims wanted = args.integers("output_mask", 3);
    std::vector<Array> results;
    if (wanted[0] != 0) {
        results.push_back(of_input.reshape(input.sizes).to(input.dtype));
    }
    if (wanted[1] != 0) {
        results.push_back(sum(of_output * standardized, dims, false).to(parameter_type));
    }
    if (wanted[2] != 0) {
        results.push_back(sum(of_output, dims, false).to(parameter_type));
    }
    return results;
}

Array output_gradient(const Arguments& args) {
    require_sizes(args["grad_out"], "grad_out", args["input"].sizes);
    return widened(args["grad_out"]);
}

Returns layer_norm_backward(const Arguments& args) {
    const Array input = args["input"];
    const auto [inner, outer] = layer_dims(input, args.integers("normalized_shape"));
    const Array gradient = output_gradient(args);
    const Array standardized = standardize(input, args["mean"], args["rstd"]);
    const Array of_input =
        input_gradient(gradient * args.tensor_or("weight", 1), standardized, args["rstd"], inner);
    return gradients(args, of_input, gradient, standardized, outer);
}

// A parameter with an element per channel, shaped to broadcast against `input`.
Array per_channel(const Arguments& args, std::string_view name, const Array& input,
                  double fallback) {
    if (!args.has(name)) {
        return full(compute_type(input.dtype), {}, fallback);
    }
    const Array parameter = args[name];
    require(parameter.numel() == input.size(1), "{} must have {} elements, but has {}", name,
            input.size(1), parameter.numel());
    return parameter.to(compute_type(input.dtype))
        .reshape(replaced(Dims(input.rank() - 1, 1), 0, input.size(1)));
}

Array scale_and_shift(ScalarType dtype, const Array& input, const Array& scale,
                      const Array& shift) {
    return map(dtype, on_floats([](auto x, auto a, auto b) { return x * a + b; }),
               {input, scale, shift});
}

// The shape of a group norm's operand with a line per group.
Dims grouped_sizes(const Arguments& args) {
    const Index groups = args.integer("group");
    const Index channels = args.integer("C");
    require(groups > 0 && channels % groups == 0, "{} channels do not make {} equal groups",
            channels, groups);
    return {args.integer("N"), groups, product({channels / groups, args.integer("HxW")})};
}

Returns group_norm(const Arguments& args) {
    const Array input = args["input"];
    const Dims sizes = grouped_sizes(args);
    const Normalized result =
        layer_norm(input.reshape(sizes), {sizes[2]}, {}, {}, args.real("eps"));
    const Array output =
        scale_and_shift(input.dtype, result.output.reshape(input.sizes),
                        per_channel(args, "weight", input, 1), per_channel(args, "bias", input, 0));
    const ScalarType dtype = args.tensor_or("weight", args.tensor_or("bias", input)).dtype;
    return {output.in_format(input.suggested_format(), input.dtype),
            result.mean.select(2, 0).to(dtype), result.inverse_deviation.select(2, 0).to(dtype)};
}

Dims all_but_channels(const Array& input) {
    require(input.rank() >= 2, "input must have at least 2 dimensions");
    return joined({0}, part(all_dims(input), 2, input.rank()));
}

Returns group_norm_backward(const Arguments& args) {
    const Array input = args["input"];
    const Dims sizes = grouped_sizes(args);
    const Array scale = args["rstd"].reshape({sizes[0], sizes[1], 1});
    const Array standardized =
        standardize(input.reshape(sizes), args["mean"].reshape(scale.sizes), scale);
    const Array gradient = output_gradient(args);
    const Array weighted = (gradient * per_channel(args, "weight", input, 1)).reshape(sizes);
    return gradients(args, input_gradient(weighted, standardized, scale, {2}), gradient,
                     standardized.reshape(input.sizes), all_but_channels(input));
}

Array inverse_root(const Array& variance, double eps) {
    return map(variance.dtype,
               on_floats([](auto x, auto small) { return 1 / std::sqrt(x + small); }),
               {variance, eps});
}

void update_running(const Arguments& args, std::string_view name, const Array& observed) {
    if (args.has(name)) {
        const double momentum =
            args.real(args.has("momentum") ? "momentum" : "exponential_average_factor");
        const Array old = per_channel(args, name, args["input"], 0);
        assign(args[name], (observed * momentum + old * (1 - momentum)).reshape(args[name].sizes));
    }
}

// The mean and the variance with which a batch norm standardizes.
std::pair<Array, Array> batch_statistics(const Arguments& args, bool training) {
    const Array input = args["input"];
    const Dims dims = all_but_channels(input);
    if (!training) {
        require(args.has("running_mean") && args.has("running_var"),
                "running_mean and running_var are needed outside training");
        return {per_channel(args, "running_mean", input, 0),
                per_channel(args, "running_var", input, 1)};
    }
    require(input.numel() > 0, "input has no elements");
    const Array center = mean(input, dims).select(0, 0);
    const Array deviation = widened(input) - center;
    const Array variance = mean(deviation * deviation, dims).select(0, 0);
    const double count = static_cast<double>(input.numel()) / static_cast<double>(input.size(1));
    update_running(args, "running_mean", center);
    update_running(args, "running_var", variance * (count / (count - 1)));
    return {center, variance};
}

Returns batch_norm(const Arguments& args) {
    const Array input = args["input"];
    require_floating(input, "input");
    const bool training = args.flag("training");
    const auto [center, variance] = batch_statistics(args, training);
    const Array inverse_deviation =
        inverse_root(variance, args.real(args.has("eps") ? "eps" : "epsilon"));
    const Array scale = inverse_deviation * per_channel(args, "weight", input, 1);
    const Array output = scale_and_shift(input.dtype, input, scale,
                                         per_channel(args, "bias", input, 0) - center * scale);
    // Outside training the CPU saves no statistics.
    const Index saved = training || input.device.kind != DeviceKind::CPU ? input.size(1) : 0;
    const auto save = [&](const Array& statistic) {
        return statistic.reshape({input.size(1)}).narrow(0, 0, saved).to(statistics_type(args));
    };
    return {output, save(center), save(inverse_deviation)};
}

Returns rms_norm(const Arguments& args) {
    const Array input = widened(args["input"]);
    require_floating(input, "input");
    const double epsilon = input.dtype == ScalarType::Double ? 0x1p-52 : 0x1p-23;
    const Array scale = inverse_root(
        mean(input * input, layer_dims(input, args.integers("normalized_shape")).first),
        args.tensor_or("eps", epsilon).real());
    return {(input * scale * args.tensor_or("weight", 1)).to(args["input"].dtype), scale};
}

Returns batch_norm_backward(const Arguments& args) {
    const Array input = args["input"];
    const Dims dims = all_but_channels(input);
    const bool training = args.flag("train");
    const Array center = per_channel(args, training ? "save_mean" : "running_mean", input, 0);
    const Array scale =
        training ? per_channel(args, "save_invstd", input, 1)
                 : inverse_root(per_channel(args, "running_var", input, 1), args.real("eps"));
    const Array standardized = standardize(input, center, scale);
    const Array gradient = output_gradient(args);
    const Array factor = scale * per_channel(args, "weight", input, 1);
    return gradients(
        args, training ? input_gradient(gradient, standardized, factor, dims) : gradient * factor,
        gradient, standardized, dims);
}

Returns weight_norm(const Arguments& args) {
    const Array direction = widened(args["v"]);
    const Array length = args["g"];
    Dims dims = all_dims(direction);
    require(!dims.empty(), "v must have a dimension");
    dims.erase(dims.begin() + direction.axis(args.integer("dim")));
    const Array norm = map(direction.dtype, on_floats([](auto x) { return std::sqrt(x); }),
                           {sum(direction * direction, dims)});
    return {(direction / norm * length.reshape(norm.sizes)).to(length.dtype),
            norm.reshape(length.sizes)};
}

}  // namespace

Normalized layer_norm(const Array& input, const Dims& shape, const std::optional<Array>& weight,
                      const std::optional<Array>& bias, double eps) {
    require_floating(input, "input");
    const Lines lines(input, layer_dims(input, shape).first, input.dtype);
    const auto prepare = [&](const std::optional<Array>& parameter, std::string_view role) {
        if (parameter) {
            require_sizes(*parameter, role, shape);
        }
        return parameter ? parameter->packed(lines.dtype()) : Array(Window(), nullptr);
    };
    const Array weights = prepare(weight, "weight");
    const Array biases = prepare(bias, "bias");
    const auto statistic = [&] {
        return lines.reduced(lines.make(lines.dtype(), 1), lines.dtype(), true);
    };
    Normalized result{empty(lines.dtype(), input.sizes), statistic(), statistic()};
    with_floating_type(input.dtype, [&]<typename T>(T) {
        const Index length = lines.length();
        const auto compute = [&](Index line) {
            const Moments found = length > 0 ? moments(lines.line<T>(line), length) : Moments{};
            const T shift = result.mean.data<T>()[line] = static_cast<T>(found.mean);
            const T scale = result.inverse_deviation.data<T>()[line] =
                static_cast<T>(1 / std::sqrt(found.squares / static_cast<double>(length) + eps));
            normalize_line(result.output.data<T>() + line * length, lines.line<T>(line), length,
                           shift, scale, weights.data<T>(), biases.data<T>());
        };
        lines.for_each(compute, 2);
    });
    return result;
}

void define_normalization(Table& table) {
    table.add("native_layer_norm", "input normalized_shape weight=None bias=None eps=1e-05",
              native_layer_norm);
    table.add("native_layer_norm_backward",
              "grad_out input normalized_shape mean rstd weight bias output_mask",
              layer_norm_backward);
    table.add("native_group_norm", "input weight bias N C HxW group eps", group_norm);
    table.add("native_group_norm_backward",
              "grad_out input mean rstd weight N C HxW group output_mask", group_norm_backward);
    for (const std::string_view name : {"native_batch_norm", "_native_batch_norm_legit",
                                        "_native_batch_norm_legit_no_training"}) {
        table.add(
            name,
            "input weight bias running_mean=None running_var=None training=False momentum eps",
            batch_norm);
    }
    table.add_partial(
        "cudnn_batch_norm",
        "input weight bias running_mean running_var training exponential_average_factor epsilon",
        [](const Arguments& args) { return Returns(batch_norm(args).arrays.front()); });
    table.add("native_batch_norm_backward",
              "grad_out input weight running_mean running_var save_mean save_invstd train eps "
              "output_mask",
              batch_norm_backward);
    table.add("_fused_rms_norm", "input normalized_shape weight eps", rms_norm);
    table.add("_weight_norm_interface", "v g dim=0", weight_norm);
}

}  // namespace traceglass::kernels
