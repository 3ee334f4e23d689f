// Maximum and average pooling, sliding and adaptive, and their gradients.
#include <limits>

#include "core/kernels/array/shapes.h"
#include "core/kernels/operators/families.h"
#include "core/kernels/operators/gathering.h"
#include "core/kernels/operators/pointwise.h"
#include "core/kernels/operators/separable.h"
#include "core/kernels/operators/sweep.h"

namespace traceglass::kernels {
namespace {

// The position in a volume of the first greatest element under three spans, or of the last NaN.
template <typename T>
Index greatest_under(const T* volume, Index height, Index width, const Span& deep, const Span& high,
                     const Span& wide) {
    Index best = (deep.first * height + high.first) * width + wide.first;
    T greatest = volume[best];
    for (Index d = 0; d < deep.count; ++d) {
        for (Index h = 0; h < high.count; ++h) {
            const Index row = (deep.first + d * deep.step) * height + high.first + h * high.step;
            for (Index w = 0; w < wide.count; ++w) {
                const Index position = row * width + wide.first + w * wide.step;
                const T value = volume[position];
                if (is_nan(value)) [[unlikely]] {
                    best = position;
                    greatest = value;
                }
                // Without a branch, which no processor could predict.
                best += (position - best) & -static_cast<Index>(value > greatest);
                greatest = value > greatest ? value : greatest;
            }
        }
    }
    return best;
}

template <Index Spatial>
Returns max_pool(const Arguments& args) {
    std::vector<std::vector<Span>> spans = pooling_spans(args, Spatial);
    const Array self = args["self"];
    const Array input = self.packed(compute_type(self.dtype));
    Dims sizes = part(self.sizes, 0, self.rank() - Spatial);
    const Index volumes = product(sizes);
    for (const std::vector<Span>& along : spans) {
        sizes.push_back(std::ssize(along));
        for (const Span& span : along) {
            refuse_if(span.count == 0, "a maximum over nothing but padding");
        }
    }
    spans.insert(spans.begin(), 3 - Spatial, {Span{0, 1, 1, 1}});
    const Array values = empty(input.dtype, sizes);
    const Array positions = empty(ScalarType::Long, sizes);
    const Index height = self.size(-2);
    const Index width = self.size(-1);
    with_compute_type(input.dtype, [&]<typename T>(T) {
        parallel_for(volumes, 4 * height * width, [&](Index item) {
            const T* volume = input.data<T>() + item * (input.numel() / volumes);
            T* value = values.data<T>() + item * (values.numel() / volumes);
            Index* position = positions.data<Index>() + item * (values.numel() / volumes);
            for (const Span& deep : spans[0]) {
                for (const Span& high : spans[1]) {
                    for (const Span& wide : spans[2]) {
                        *position = greatest_under(volume, height, width, deep, high, wide);
                        *value++ = volume[*position++];
                    }
                }
            }
        });
    });
    const MemoryFormat format =
        self.rank() == Spatial + 2 ? self.suggested_format() : MemoryFormat::Contiguous;
    return {values.in_format(format, self.dtype), positions.in_format(format, ScalarType::Long)};
}

template <Index Spatial>
Returns max_pool_backward(const Arguments& args) {
    const Array self = args["self"];
    const Array gradient = args["grad_output"];
    require_rank(self, "self", Spatial + 1, Spatial + 2);
    require_rank(gradient, "grad_output", self.rank(), self.rank());
    require_sizes(args["indices"], "indices", gradient.sizes);
    const auto as_rows = [](const Array& array) {
        const Index first = array.rank() - Spatial;
        return array.reshape({product(part(array.sizes, 0, first)),
                              product(part(array.sizes, first, array.rank()))});
    };
    const Array result = zeros(compute_type(self.dtype), self.sizes);
    put(select_elements(as_rows(result), 1, as_rows(args["indices"])), as_rows(gradient),
        Combine::Add);
    return result.in_format(self.suggested_format(), self.dtype);
}

template <Index Spatial>
Returns average_pool(const Arguments& args) {
    const Array self = args["self"];
    refuse_if(!is_floating(self.dtype), "the average of integers");
    const bool overridden = args.has("divisor_override");
    require(!overridden || args.integer("divisor_override") != 0, "divisor_override must not be 0");
    std::vector<Taps> taps;
    for (const std::vector<Span>& along : pooling_spans(args, Spatial)) {
        const Index fixed = overridden && taps.empty() ? args.integer("divisor_override") : 1;
        taps.emplace_back();
        for (const Span& span : along) {
            const Index counted = args.flag("count_include_pad") ? span.padded_count : span.count;
            taps.back().emplace_back();
            for (Index i = 0; i < span.count; ++i) {
                taps.back().back().push_back(
                    {span.first + i, 1 / static_cast<double>(overridden ? fixed : counted)});
            }
        }
    }
    return args.has("grad_output") ? resample_backward(args["grad_output"], taps, self.sizes)
                                   : resample(self, taps);
}

template <Index Spatial>
void define_pools(Table& table) {
    const auto add = [&](std::string_view pattern, std::string_view signature, const Kernel& kernel,
                         std::string_view limits = {}) {
        table.add(fmt::format(fmt::runtime(pattern), Spatial), signature, kernel).limits = limits;
    };
    constexpr std::string_view kCovering = "no window of nothing but padding";
    add("max_pool{}d_with_indices",
        "self kernel_size stride=None padding=0 dilation=1 ceil_mode=False", max_pool<Spatial>,
        kCovering);
    add("adaptive_max_pool{}d", "self output_size", max_pool<Spatial>,
        "at most 2²⁴ outputs along a dimension");
    add("max_pool{}d_with_indices_backward",
        "grad_output self kernel_size stride padding dilation ceil_mode indices",
        max_pool_backward<Spatial>);
    add("adaptive_max_pool{}d_backward", "grad_output self indices", max_pool_backward<Spatial>);
    constexpr std::string_view kFloating = "floating dtypes only";
    add("avg_pool{}d",
        "self kernel_size stride=None padding=0 ceil_mode=False count_include_pad=True "
        "divisor_override=None",
        average_pool<Spatial>, kFloating);
    add("avg_pool{}d_backward",
        "grad_output self kernel_size stride padding ceil_mode count_include_pad divisor_override",
        average_pool<Spatial>, kFloating);
    add("_adaptive_avg_pool{}d", "self output_size", average_pool<Spatial>, kFloating);
    add("_adaptive_avg_pool{}d_backward", "grad_output self", average_pool<Spatial>, kFloating);
}

}  // namespace

void define_pooling(Table& table) {
    define_pools<2>(table);
    define_pools<3>(table);
}

}  // namespace traceglass::kernels
