// Interpolation to other sizes, with its gradients, and sampling on a grid. Positions are worked
// out in the compute type, as in PyTorch, so that they round to the same neighbours.
#include <algorithm>
#include <cmath>

#include "core/kernels/array/dtypes.h"
#include "core/kernels/array/shapes.h"
#include "core/kernels/operators/families.h"
#include "core/kernels/operators/separable.h"

namespace traceglass::kernels {
namespace {

enum class Method : std::uint8_t {
    Nearest,
    NearestExact,
    Linear,
    Cubic,
    SmoothLinear,
    SmoothCubic
};

// Keys's cubic convolution kernel.
double cubic_weight(double distance, double sharpness = -0.75) {
    const double x = std::abs(distance);
    if (x <= 1) {
        return ((sharpness + 2) * x - (sharpness + 3)) * x * x + 1;
    }
    return x < 2 ? (((x - 5) * x + 8) * x - 4) * sharpness : 0;
}

// One dimension of an interpolation.
template <typename T>
struct Stretch {
    Index input;
    Index output;
    T scale;  // Inputs per output.
    bool align_corners;

    Tap clamped(double position, double weight) const {
        return {static_cast<Index>(std::clamp<double>(position, 0, input - 1)), weight};
    }

    T center(Index position) const {
        return align_corners ? scale * position : std::fma(scale, position + T{0.5}, T{-0.5});
    }

    std::vector<Tap> nearest(Index position) const {
        const Tap tap = clamped(std::floor(position * scale), 1);
        // Some of PyTorch's kernels ignore the scale when the size stays or doubles.
        refuse_if(
            output % input == 0 && output / input <= 2 && tap.position != position * input / output,
            "a scale on which PyTorch's own kernels disagree");
        return {tap};
    }

    std::vector<Tap> linear(Index position) const {
        const T source = input == output ? position : std::clamp<T>(center(position), 0, input);
        const T below = std::min<T>(std::floor(source), input - 1);
        return {clamped(below, 1 - (source - below)), clamped(below + 1, source - below)};
    }

    std::vector<Tap> cubic(Index position) const {
        const T source = center(position);
        std::vector<Tap> taps;
        for (int step = -1; step <= 2; ++step) {
            const double neighbour = std::floor(source) + step;
            taps.push_back(clamped(neighbour, cubic_weight(source - neighbour)));
        }
        return taps;
    }

    // Widens the kernel when shrinking, so that every input counts.
    std::vector<Tap> smooth(Index position, bool is_cubic) const {
        const double width = std::max<double>(scale, 1);
        const double support = is_cubic ? 2 * width : width;
        const double middle = static_cast<T>(scale * (position + 0.5));
        const auto bound = [&](double x) {
            return static_cast<Index>(std::clamp<double>(x, 0, input));
        };
        std::vector<Tap> taps;
        double total = 0;
        for (Index i = bound(middle - support + 0.5); i < bound(middle + support + 0.5); ++i) {
            const double distance = (i - middle + 0.5) / width;
            taps.push_back({i, is_cubic ? cubic_weight(distance, -0.5)
                                        : std::max(1 - std::abs(distance), 0.0)});
            total += taps.back().weight;
        }
        for (Tap& tap : taps) {
            tap.weight /= total == 0 ? 1 : total;
        }
        return taps;
    }

    std::vector<Tap> taps(Method method, Index position) const {
        switch (method) {
        case Method::Nearest:
            return nearest(position);
        case Method::NearestExact:
            return {clamped(std::floor(static_cast<T>((position + 0.5) * scale)), 1)};
        case Method::Linear:
            return linear(position);
        case Method::Cubic:
            return cubic(position);
        default:
            return smooth(position, method == Method::SmoothCubic);
        }
    }
};

template <typename T>
Taps taps_along(const Arguments& args, Method method, Index input, Index output,
                std::string_view scale_name) {
    require(input > 0 && output > 0, "cannot interpolate from the size {} to {}", input, output);
    refuse_if(std::max(input, output) > kLongestResampled,
              "interpolation along so long a dimension");
    Stretch<T> stretch{input, output, static_cast<T>(input) / output, args.flag("align_corners")};
    if (stretch.align_corners) {
        stretch.scale = output > 1 ? static_cast<T>(input - 1) / (output - 1) : 0;
    } else if (args.has(scale_name) && args.real(scale_name) > 0) {
        stretch.scale = static_cast<T>(1 / args.real(scale_name));
        require(stretch.scale < 0x1p40F, "{} is too small", scale_name);
    }
    Taps taps(output);
    for (Index position = 0; position < output; ++position) {
        taps[position] = stretch.taps(method, position);
    }
    return taps;
}

Returns interpolate(const Arguments& args, Method method, Index spatial) {
    const bool backward = args.has("grad_output");
    const Array operand = args.at(0);
    refuse_if(!is_floating(operand.dtype) &&
                  (operand.dtype != ScalarType::Byte || method > Method::NearestExact),
              "the interpolation of integers");
    require_rank(operand, "the input", spatial + 2, spatial + 2);
    const Dims sizes = backward ? args.integers("input_size", spatial + 2) : operand.sizes;
    const Dims outputs = args.integers("output_size", spatial);
    constexpr std::array<std::string_view, 3> kScales{"scales_d", "scales_h", "scales_w"};
    std::vector<Taps> taps;
    with_floating_type(operand.dtype, [&]<typename T>(T) {
        for (Index i = 0; i < spatial; ++i) {
            taps.push_back(taps_along<T>(args, method, sizes[2 + i], outputs[i],
                                         spatial == 1 ? "scales" : kScales[3 - spatial + i]));
        }
    });
    return backward ? resample_backward(operand, taps, sizes) : resample(operand, taps);
}

void add_interpolation(Table& table, std::string_view name, Method method, Index spatial) {
    constexpr std::array kScales{"scales=None", "scales_h=None scales_w=None",
                                 "scales_d=None scales_h=None scales_w=None"};
    const bool blends = method > Method::NearestExact;
    const std::string options =
        fmt::format("{}{}", blends ? "align_corners " : "", kScales[spatial - 1]);
    const Kernel kernel = [=](const Arguments& args) { return interpolate(args, method, spatial); };
    const std::string_view limits =
        blends ? "floating dtypes only" : "no scale on which PyTorch's own kernels disagree";
    table.add(name, "self output_size " + options, kernel).limits = limits;
    table
        .add(fmt::format("{}_backward", name), "grad_output output_size input_size " + options,
             kernel)
        .limits = limits;
}

// One dimension of an image that is sampled on a grid.
struct GridAxis {
    enum Mode : Index { Bilinear, Nearest, Bicubic };
    enum Padding : Index { Zeros, Border, Reflection };

    Index size;
    Index mode;
    Index padding;
    bool align_corners;

    double inside(double x) const {
        if (padding == Reflection) {
            const double low = align_corners ? 0 : -0.5;
            const auto span = static_cast<double>(align_corners ? size - 1 : size);
            x = span == 0 ? 0
                          : low + span - std::abs(std::fmod(std::abs(x - low), 2 * span) - span);
        }
        return padding == Zeros ? x : std::clamp<double>(std::isnan(x) ? 0 : x, 0, size - 1);
    }

    // Leaves out the neighbours that lie in the zeros around the image.
    template <typename T>
    void find_taps(T coordinate, std::vector<Tap>& taps) const {
        const T half = static_cast<T>(align_corners ? size - 1 : size) / 2;
        const double raw = (coordinate + 1) * half - (align_corners ? 0 : T{0.5});
        const double x = mode == Bicubic ? raw : inside(raw);
        const auto add = [&](double position, double weight) {
            if (position >= 0 && position < static_cast<double>(size)) {
                taps.push_back({static_cast<Index>(position), weight});
            } else if (std::isnan(weight)) {
                taps.push_back({0, weight});
            }
        };
        taps.clear();
        if (mode == Nearest) {
            return add(std::nearbyint(x), 1);
        }
        for (int step = mode == Bicubic ? -1 : 0; step <= (mode == Bicubic ? 2 : 1); ++step) {
            const double neighbour = std::floor(x) + step;
            add(mode == Bicubic ? inside(neighbour) : neighbour, mode == Bicubic && std::isfinite(x)
                                                                     ? cubic_weight(x - neighbour)
                                                                     : 1 - std::abs(x - neighbour));
        }
    }
};

Returns grid_sample(const Arguments& args) {
    const ScalarType dtype = args["input"].dtype;
    require_floating(args["input"], "input");
    require_dtype(args["grid"], "grid", dtype);
    // PyTorch would round the coordinates themselves to these.
    refuse_if(dtype != compute_type(dtype), "sampling in Half or BFloat16");
    const Array input = args["input"].packed();
    const Array grid = args["grid"].packed();
    require_rank(input, "input", 4, 4);
    require_sizes(grid, "grid", {input.size(0), grid.size(1), grid.size(2), 2});
    const auto axis = [&](Index dim) {
        const GridAxis result{input.size(dim), args.integer("interpolation_mode"),
                              args.integer("padding_mode"), args.flag("align_corners")};
        require(result.size > 0, "a spatial dimension has no elements");
        require(result.mode >= 0 && result.mode <= 2 && result.padding >= 0 && result.padding <= 2,
                "interpolation_mode and padding_mode must be from 0 to 2");
        return result;
    };
    const GridAxis down = axis(2);
    const GridAxis across = axis(3);
    const Index channels = input.size(1);
    const Index points = grid.size(1) * grid.size(2);
    Array result = empty(dtype, {input.size(0), channels, grid.size(1), grid.size(2)});
    with_floating_type(dtype, [&]<typename T>(T) {
        parallel_ranges(input.size(0) * points, 8 * channels, [&](Index begin, Index end) {
            std::vector<Tap> rows;
            std::vector<Tap> columns;
            for (Index point = begin; point < end; ++point) {
                across.find_taps(grid.data<T>()[2 * point], columns);
                down.find_taps(grid.data<T>()[2 * point + 1], rows);
                const Index first = point / points * channels;
                const T* image = input.data<T>() + first * down.size * across.size;
                T* target = result.data<T>() + first * points + point % points;
                for (Index channel = 0; channel < channels; ++channel) {
                    double total = 0;
                    for (const Tap& row : rows) {
                        const T* line = image + (channel * down.size + row.position) * across.size;
                        for (const Tap& column : columns) {
                            total += row.weight * column.weight * line[column.position];
                        }
                    }
                    target[channel * points] = static_cast<T>(total);
                }
            }
        });
    });
    return result;
}

}  // namespace

void define_resampling(Table& table) {
    constexpr std::array kLinear{"upsample_linear1d", "upsample_bilinear2d",
                                 "upsample_trilinear3d"};
    for (Index spatial = 1; spatial <= 3; ++spatial) {
        add_interpolation(table, fmt::format("upsample_nearest{}d", spatial), Method::Nearest,
                          spatial);
        add_interpolation(table, fmt::format("_upsample_nearest_exact{}d", spatial),
                          Method::NearestExact, spatial);
        add_interpolation(table, kLinear[spatial - 1], Method::Linear, spatial);
    }
    add_interpolation(table, "upsample_bicubic2d", Method::Cubic, 2);
    add_interpolation(table, "_upsample_bilinear2d_aa", Method::SmoothLinear, 2);
    add_interpolation(table, "_upsample_bicubic2d_aa", Method::SmoothCubic, 2);
    table
        .add("grid_sampler_2d", "input grid interpolation_mode padding_mode align_corners",
             grid_sample)
        .limits = "Float and Double only";
}

}  // namespace traceglass::kernels
