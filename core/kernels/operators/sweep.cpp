#include "core/kernels/operators/sweep.h"

#include <algorithm>

#include "core/kernels/array/shapes.h"
#include "core/kernels/dispatch/table.h"
#include "core/kernels/operators/separable.h"

namespace traceglass::kernels {
namespace {

// Keeps the arithmetic on sweeps far from overflow.
constexpr Index kLargest = Index{1} << 30;

Dims bounded(const Arguments& args, std::string_view name, Index count, Index least) {
    const Dims values = args.has(name) ? args.integers(name, count) : Dims(count, least);
    for (const Index value : values) {
        require(value >= least && value < kLargest, "{} cannot be {}", name, value);
    }
    return values;
}

Index output_length(const Sweep& sweep, bool ceil_mode) {
    const Index room =
        sweep.input + 2 * sweep.padding - sweep.reach() + (ceil_mode ? sweep.stride - 1 : 0);
    require(room >= 0, "a kernel that spans {} elements does not fit in {} with a padding of {}",
            sweep.reach(), sweep.input, sweep.padding);
    const Index last = room / sweep.stride;
    // The last position must not start in the padding.
    return ceil_mode && last * sweep.stride >= sweep.input + sweep.padding ? last : last + 1;
}

Span sliding_span(const Sweep& sweep, Index position) {
    const Index start = position * sweep.stride - sweep.padding;
    const Index end = std::min(start + sweep.reach(), sweep.input + sweep.padding);
    const Index first =
        start + ceil_div(std::max<Index>(-start, 0), sweep.dilation) * sweep.dilation;
    const Index inside = std::max<Index>(std::min(end, sweep.input) - first, 0);
    return {first, ceil_div(inside, sweep.dilation), sweep.dilation, end - start};
}

Span adaptive_span(const Sweep& sweep, Index position) {
    const Index first = position * sweep.input / sweep.output;
    const Index count = ceil_div((position + 1) * sweep.input, sweep.output) - first;
    return {first, count, 1, count};
}

Sweeps adaptive_sweeps(const Arguments& args, Index spatial) {
    const Dims outputs = bounded(args, "output_size", spatial, 0);
    Sweeps sweeps;
    for (Index i = 0; i < spatial; ++i) {
        sweeps.push_back(
            {args["self"].size(i - spatial),
             args.has("grad_output") ? args["grad_output"].size(i - spatial) : outputs[i]});
    }
    return sweeps;
}

}  // namespace

Sweeps sweeps_of(const Arguments& args, const Dims& sizes, const Dims& kernel) {
    const Index count = std::ssize(kernel);
    const Dims stride =
        args.integers("stride").empty() ? kernel : bounded(args, "stride", count, 1);
    const Dims padding = bounded(args, "padding", count, 0);
    const Dims dilation = bounded(args, "dilation", count, 1);
    Sweeps sweeps;
    for (Index i = 0; i < count; ++i) {
        const Index size = sizes[std::ssize(sizes) - count + i];
        require(kernel[i] > 0 && kernel[i] < kLargest, "a kernel cannot have the size {}",
                kernel[i]);
        require(size > 0, "a spatial dimension has no elements");
        Sweep sweep{size, size, kernel[i], stride[i], padding[i], dilation[i]};
        if (args.flag("transposed")) {
            const Index extra = bounded(args, "output_padding", count, 0)[i];
            require(extra < std::max(sweep.stride, sweep.dilation),
                    "output_padding must be less than the stride or the dilation");
            sweep.input =
                product({size - 1, sweep.stride}) + sweep.reach() + extra - 2 * sweep.padding;
            require(sweep.input > 0, "the result would have the size {}", sweep.input);
        } else {
            sweep.output = output_length(sweep, args.flag("ceil_mode"));
        }
        sweeps.push_back(sweep);
    }
    return sweeps;
}

Dims each(const Sweeps& sweeps, Index Sweep::* field) {
    Dims values;
    for (const Sweep& sweep : sweeps) {
        values.push_back(sweep.*field);
    }
    return values;
}

std::vector<std::vector<Span>> pooling_spans(const Arguments& args, Index spatial) {
    const Array self = args["self"];
    require_rank(self, "self", spatial + 1, spatial + 2);
    const bool slides = args.has("kernel_size");
    std::vector<std::vector<Span>> spans;
    for (const Sweep& sweep :
         slides ? sweeps_of(args, self.sizes, args.integers("kernel_size", spatial))
                : adaptive_sweeps(args, spatial)) {
        require(sweep.input > 0, "a spatial dimension has no elements");
        require(2 * sweep.padding <= sweep.kernel,
                "the padding must be at most half of the kernel");
        refuse_if(sweep.output > kLongestResampled, "pooling along so long a dimension");
        spans.emplace_back().reserve(sweep.output);
        for (Index position = 0; position < sweep.output; ++position) {
            spans.back().push_back(slides ? sliding_span(sweep, position)
                                          : adaptive_span(sweep, position));
        }
    }
    return spans;
}

}  // namespace traceglass::kernels
