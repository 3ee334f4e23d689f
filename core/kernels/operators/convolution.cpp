// Convolution in one to three dimensions, grouped and transposed, and its gradients.
#include <algorithm>

#include "core/kernels/array/elementwise.h"
#include "core/kernels/array/gemm.h"
#include "core/kernels/array/shapes.h"
#include "core/kernels/operators/families.h"
#include "core/kernels/operators/padding.h"
#include "core/kernels/operators/reductions.h"
#include "core/kernels/operators/sweep.h"

namespace traceglass::kernels {
namespace {

// For arrays whose last dimensions are spatial.
struct Geometry {
    Sweeps sweeps;
    Index groups = 1;

    Dims inputs() const { return each(sweeps, &Sweep::input); }
    Dims outputs() const { return each(sweeps, &Sweep::output); }
    Dims kernel() const { return each(sweeps, &Sweep::kernel); }
    Dims padding() const { return each(sweeps, &Sweep::padding); }
    Index first_spatial(const Array& array) const { return array.rank() - std::ssize(sweeps); }

    // Contiguous and in the compute type.
    Array padded(const Array& input) const {
        const ScalarType type = compute_type(input.dtype);
        return std::ranges::max(padding()) == 0 ? input.packed(type)
                                                : pad(input.to(type), padding(), padding(), 0);
    }

    // A view in which the spatial dimensions give way to those of the kernel, then of the output.
    Array patches(const Array& padded) const {
        Array view = padded;
        for (Index dim = first_spatial(padded); const Sweep& sweep : sweeps) {
            view.sizes[dim] = sweep.kernel;
            view.strides[dim] *= sweep.dilation;
            view.sizes.push_back(sweep.output);
            view.strides.push_back(padded.strides[dim++] * sweep.stride);
        }
        return view;
    }

    // The opposite of `patches`: adds up what falls on each element of an input.
    Array fold(const Array& columns, const Dims& leading) const {
        Dims sizes = leading;
        for (const Sweep& sweep : sweeps) {
            sizes.push_back(sweep.input + 2 * sweep.padding);
        }
        Array sums = zeros(compute_type(columns.dtype), sizes);
        const Array targets = patches(sums);
        add_taps(targets, columns.reshape(targets.sizes), std::ssize(leading), std::ssize(sweeps));
        for (Index dim = std::ssize(leading); const Sweep& sweep : sweeps) {
            sums = sums.narrow(dim++, sweep.padding, sweep.input);
        }
        return sums;
    }

private:
    // One tap at a time, because the targets of different taps overlap.
    static void add_taps(const Array& targets, const Array& terms, Index dim, Index remaining) {
        if (remaining == 0) {
            map_into(targets, targets.dtype, on_numbers(std::plus()), std::array{&targets, &terms});
            return;
        }
        for (Index tap = 0; tap < targets.sizes[dim] && computing(); ++tap) {
            add_taps(targets.select(dim, tap), terms.select(dim, tap), dim, remaining - 1);
        }
    }
};

// The offset of each element in the dimensions `begin` to `end` of `array`, in row-major order.
std::vector<Index> offsets_in(const Array& array, Index begin, Index end) {
    std::vector<Index> offsets{0};
    for (Index dim = begin; dim < end; ++dim) {
        std::vector<Index> finer;
        finer.reserve(offsets.size() * array.sizes[dim]);
        for (const Index offset : offsets) {
            for (Index i = 0; i < array.sizes[dim]; ++i) {
                finer.push_back(offset + i * array.strides[dim]);
            }
        }
        offsets = std::move(finer);
    }
    return offsets;
}

// Where the elements of the patches of one channel lie. Outputs come in rows of `width`.
struct PatchLayout {
    std::vector<Index> taps;
    std::vector<Index> rows;
    Index width;
    Index step;
    Index plane;

    PatchLayout(const Geometry& geometry, const Array& padded) {
        const Array patches = geometry.patches(padded);
        taps = offsets_in(patches, 2, padded.rank());
        rows = offsets_in(patches, padded.rank(), patches.rank() - 1);
        width = patches.sizes.back();
        step = patches.strides.back();
        plane = product(part(padded.sizes, 2, padded.rank()));
    }
};

template <typename T>
void copy_every(T* __restrict to, const T* __restrict from, Index count, Index step) {
    // The usual steps have loops of their own, which are vectorized.
    if (step == 1) {
        std::copy_n(from, count, to);
    } else if (step == 2) {
        for (Index i = 0; i < count; ++i) {
            to[i] = from[2 * i];
        }
    } else {
        for (Index i = 0; i < count; ++i) {
            to[i] = from[i * step];
        }
    }
}

// Fills a block of the matrix that has a row per channel and tap, and a column per output.
template <typename T>
void pack_patches(const PatchLayout& layout, const T* channels, const Matrix& block, Index row,
                  Index column) {
    const Index taps = std::ssize(layout.taps);
    const Index first_line = column / layout.width;
    const Index first_skip = column % layout.width;
    for (Index r = 0; r < block.rows; ++r) {
        const T* source =
            channels + (row + r) / taps * layout.plane + layout.taps[(row + r) % taps];
        for (Index done = 0, line = first_line, skip = first_skip; done < block.columns; skip = 0) {
            const Index count = std::min(layout.width - skip, block.columns - done);
            copy_every(block.row<T>(r) + done, source + layout.rows[line++] + skip * layout.step,
                       count, layout.step);
            done += count;
        }
    }
}

// Adds to `result` a matrix product for each sample and group, without building the patches whole.
void convolve_by_products(const Array& result, const Array& padded, const Array& weight,
                          const Geometry& geometry) {
    const PatchLayout layout(geometry, padded);
    const Index inputs = weight.size(1);
    const Index outputs = weight.size(0) / geometry.groups;
    const Index positions = product(geometry.outputs());
    const Matrix targets = matrix_of(result.reshape({-1, positions}));
    const Matrix filters = matrix_of(weight.reshape({weight.size(0), -1}));
    const Matrix planes = matrix_of(padded.reshape({-1, layout.plane}));
    const bool patches_are_input =
        layout.taps.size() == 1 && layout.plane == positions && layout.step == 1;
    const auto convolve_group = [&](Index item) {
        const Matrix target = targets.block(item * outputs, 0, outputs, positions);
        const Matrix left =
            filters.block(item % geometry.groups * outputs, 0, outputs, filters.columns);
        const Matrix channels = planes.block(item * inputs, 0, inputs, layout.plane);
        const auto pack = [&](const Matrix& block, Index row, Index column) {
            with_compute_type(block.dtype, [&]<typename T>(T) {
                pack_patches(layout, channels.row<T>(0), block, row, column);
            });
        };
        if (patches_are_input) {
            multiply(target, left, channels, true);
        } else {
            multiply(target, left, pack, true);
        }
    };
    parallel_for(result.size(0) * geometry.groups, outputs * positions * filters.columns / 16,
                 convolve_group);
}

// For one Float channel per group. It filters at every element from the first output to the last,
// which fills the vectors however narrow the rows are, and then picks the outputs.
void convolve_depthwise(const Array& result, const Array& padded, const Array& weight,
                        const Array& bias, const Geometry& geometry) {
    const PatchLayout layout(geometry, padded);
    const simd::Routines& routines = simd::routines();
    const Index taps = std::ssize(layout.taps);
    const Index length = layout.rows.back() + (layout.width - 1) * layout.step + 1;
    const Index planes = result.size(0) * result.size(1);
    parallel_ranges(planes, length * taps / 8, [&](Index begin, Index end) {
        std::vector<float> filtered(length + routines.lanes);
        std::vector<float> spare;
        for (Index item = begin; item < end; ++item) {
            const float* source = padded.data<float>() + item * layout.plane;
            // The filter reads past the end of a plane, which must not be the end of the storage.
            if ((planes - 1 - item) * layout.plane < routines.lanes) {
                spare.assign(source, source + layout.plane);
                spare.resize(layout.plane + routines.lanes);
                source = spare.data();
            }
            const Index channel = item % geometry.groups;
            routines.filter(filtered.data(), source, length, weight.data<float>() + channel * taps,
                            layout.taps.data(), taps, bias.data<float>()[channel]);
            float* target = result.data<float>() + item * std::ssize(layout.rows) * layout.width;
            for (const Index row : layout.rows) {
                copy_every(target, filtered.data() + row, layout.width, layout.step);
                target += layout.width;
            }
        }
    });
}

// The bias, shaped to broadcast over the channels of a result of this rank.
Array along_channels(const Array& bias, Index rank) {
    return bias.reshape(replaced(Dims(rank - 1, 1), 0, bias.numel()));
}

// These three give contiguous results in the compute type.

Array convolve(const Array& input, const Array& weight, const Array& bias,
               const Geometry& geometry) {
    const ScalarType type = compute_type(input.dtype);
    Array result = empty(type, joined({input.size(0), weight.size(0)}, geometry.outputs()));
    const bool has_work = computing() && result.numel() > 0 && weight.numel() > 0;
    if (has_work && type == ScalarType::Float && weight.size(0) == geometry.groups &&
        weight.size(1) == 1 && product(each(geometry.sweeps, &Sweep::stride)) <= 4) {
        convolve_depthwise(result, geometry.padded(input), weight.packed(type), bias.packed(type),
                           geometry);
        return result;
    }
    assign(result, along_channels(bias, result.rank()));
    if (has_work) {
        convolve_by_products(result, geometry.padded(input), weight.packed(type), geometry);
    }
    return result;
}

// A sample, or the weights, as a matrix per group.
Array by_group(const Array& array, Index groups) {
    return array.reshape(
        {groups, array.size(0) / groups, product(part(array.sizes, 1, array.rank()))});
}

// The gradient of the input, which is also the transposed convolution.
Array spread(const Array& output, const Array& weight, const Geometry& geometry) {
    const Index channels = weight.size(1) * geometry.groups;
    Array result =
        empty(compute_type(output.dtype), joined({output.size(0), channels}, geometry.inputs()));
    const Array filters = by_group(widened(weight), geometry.groups).transpose();
    parallel_for(output.size(0), result.numel(), [&](Index sample) {
        const Array columns = matmul(filters, by_group(output.select(0, sample), geometry.groups));
        assign(result.select(0, sample), geometry.fold(columns, {channels}));
    });
    return result;
}

Array weight_gradient(const Array& input, const Array& output, const Dims& sizes,
                      const Geometry& geometry) {
    const Index depth = product(part(sizes, 1, std::ssize(sizes)));
    Array total =
        zeros(compute_type(input.dtype), {geometry.groups, sizes[0] / geometry.groups, depth});
    for (Index sample = 0; sample < input.size(0) && computing(); ++sample) {
        const Array columns = geometry.patches(geometry.padded(input.select(0, sample)))
                                  .reshape({geometry.groups, depth, product(geometry.outputs())});
        total =
            matmul(by_group(output.select(0, sample), geometry.groups), columns.transpose(), total);
    }
    return total.reshape(sizes);
}

// A call's checked operands. For a transposed one, the geometry leads from its result to its input.
struct Convolution {
    Array input;
    Array weight;
    bool transposed;
    Geometry geometry;
    Index channels;  // Of the result.

    explicit Convolution(const Arguments& args)
        : input(args["input"]), weight(args["weight"]), transposed(args.flag("transposed")) {
        require_rank(weight, "weight", 3, 5);
        require_rank(input, "input", weight.rank(), weight.rank());
        require_dtype(weight, "weight", input.dtype);
        require(input.dtype != ScalarType::Bool, "it is not defined for the dtype Bool");
        refuse_if(input.size(1) == 0 || product(part(input.sizes, 2, input.rank())) == 0,
                  "the convolution of an input without channels or extent");
        const Index groups = args.integer("groups");
        require(groups > 0 && weight.size(0) > 0 && weight.size(0) % groups == 0,
                "{} filters do not make {} equal groups", weight.size(0), groups);
        const Index expected = transposed ? weight.size(0) : weight.size(1) * groups;
        require(input.size(1) == expected, "the weight is for {} channels, but input has {}",
                expected, input.size(1));
        geometry = {sweeps_of(args, input.sizes, part(weight.sizes, 2, weight.rank())), groups};
        channels = transposed ? weight.size(1) * groups : weight.size(0);
    }

    Dims result_sizes() const {
        return joined({input.size(0), channels},
                      transposed ? geometry.inputs() : geometry.outputs());
    }

    Array finish(const Array& result) const {
        const MemoryFormat format = input.suggested_format();
        return result.in_format(
            format == MemoryFormat::Contiguous ? weight.suggested_format() : format, input.dtype);
    }
};

Returns convolution(const Arguments& args) {
    const Convolution call(args);
    const Array bias = args.tensor_or("bias", zeros(call.input.dtype, {call.channels}));
    require_sizes(bias, "bias", {call.channels});
    require_dtype(bias, "bias", call.input.dtype);
    if (!call.transposed) {
        return call.finish(convolve(call.input, call.weight, bias, call.geometry));
    }
    return call.finish(spread(call.input, call.weight, call.geometry) +
                       along_channels(bias, call.input.rank()));
}

Returns convolution_backward(const Arguments& args) {
    const Convolution call(args);
    const Array gradient = args["grad_output"];
    require_sizes(gradient, "grad_output", call.result_sizes());
    require_dtype(gradient, "grad_output", call.input.dtype);
    const Dims wanted = args.integers("output_mask", 3);
    std::vector<Array> results;
    if (wanted[0] != 0) {
        const Array no_bias = zeros(gradient.dtype, {call.weight.size(0)});
        results.push_back(call.finish(call.transposed
                                          ? convolve(gradient, call.weight, no_bias, call.geometry)
                                          : spread(gradient, call.weight, call.geometry)));
    }
    if (wanted[1] != 0) {
        results.push_back(call.finish(weight_gradient(call.transposed ? gradient : call.input,
                                                      call.transposed ? call.input : gradient,
                                                      call.weight.sizes, call.geometry)));
    }
    if (wanted[2] != 0) {
        const Dims dims = joined({0}, part(all_dims(gradient), 2, gradient.rank()));
        results.push_back(sum(gradient, dims, false).to(gradient.dtype));
    }
    return results;
}

Returns im2col(const Arguments& args) {
    const Array self = args["self"];
    require_rank(self, "self", 3, 4);
    const Geometry geometry{sweeps_of(args, self.sizes, args.integers("kernel_size", 2))};
    const Dims matrix{self.size(-3) * product(geometry.kernel()), product(geometry.outputs())};
    return geometry.patches(geometry.padded(self))
        .packed(self.dtype)
        .reshape(joined(part(self.sizes, 0, self.rank() - 3), matrix));
}

Returns col2im(const Arguments& args) {
    const Array self = args["self"];
    require_rank(self, "self", 2, 3);
    const Geometry geometry{
        sweeps_of(args, args.integers("output_size", 2), args.integers("kernel_size", 2))};
    const Index taps = product(geometry.kernel());
    const Dims batch = part(self.sizes, 0, self.rank() - 2);
    require_sizes(self, "self",
                  joined(batch, {self.size(-2) / taps * taps, product(geometry.outputs())}));
    return geometry.fold(self, joined(batch, {self.size(-2) / taps})).packed(self.dtype);
}

}  // namespace

void define_convolution(Table& table) {
    constexpr std::string_view kLimits = "no input without channels or extent";
    table
        .add("convolution",
             "input weight bias stride padding dilation transposed output_padding groups",
             convolution)
        .limits = kLimits;
    table
        .add("_convolution",
             "input weight bias stride padding dilation transposed output_padding groups benchmark "
             "deterministic cudnn_enabled allow_tf32=True",
             convolution)
        .limits = kLimits;
    table
        .add(
            "convolution_backward",
            "grad_output input weight bias_sizes stride padding dilation transposed output_padding "
            "groups output_mask",
            convolution_backward)
        .limits = kLimits;
    table.add("im2col", "self kernel_size dilation padding stride", im2col);
    table.add("col2im", "self output_size kernel_size dilation padding stride", col2im);
}

}  // namespace traceglass::kernels
