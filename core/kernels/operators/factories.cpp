// Operators that make a tensor from sizes and numbers.
#include "core/kernels/operators/factories.h"

#include <cmath>

#include "core/kernels/array/elementwise.h"
#include "core/kernels/array/shapes.h"
#include "core/kernels/operators/families.h"

namespace traceglass::kernels {
namespace {

Returns make_empty(const Arguments& args) {
    return blank(args);
}

template <int Value>
Returns make_constant(const Arguments& args) {
    return filled(blank(args), Value);
}

Returns make_full(const Arguments& args) {
    const Array value = args["fill_value"];
    return filled(blank(args, common_type(std::array{&value})), value);
}

Returns empty_strided(const Arguments& args) {
    const ScalarType dtype = args.dtype(args.has("self") ? args["self"].dtype : ScalarType::Float);
    Window window = Window::contiguous(dtype, args.integers("size"));
    window.strides = args.integers("stride");
    require(window.strides.size() == window.sizes.size(), "there are {} sizes, but {} strides",
            window.sizes.size(), window.strides.size());
    for (Index dim = 0; dim < window.rank(); ++dim) {
        require(window.strides[dim] >= 0, "a stride must not be negative");
        product(
            {window.sizes[dim], window.strides[dim], window.rank(), element_size(window.dtype)});
    }
    return allocate(window);
}

Returns eye(const Arguments& args) {
    const Index rows = args.integer("n");
    Array result =
        zeros(args.dtype(ScalarType::Float), {rows, args.has("m") ? args.integer("m") : rows});
    assign(result.diagonal(0, 0, 1), 1);
    return result;
}

Returns arange(const Arguments& args) {
    const Array start = args["start"];
    const Array end = args["end"];
    const Array step = args["step"];
    const bool fractional = is_floating(common_type(std::array{&start, &end, &step}));
    const ScalarType dtype = args.dtype(fractional ? ScalarType::Float : ScalarType::Long);
    require(dtype != ScalarType::Bool, "it is not defined for the dtype Bool");
    // For Long the three are truncated first. A long double holds every Long exactly.
    const long double steps =
        dtype == ScalarType::Long
            ? (static_cast<long double>(end.integer()) - start.integer()) / step.integer()
            : (end.real() - start.real()) / step.real();
    require(step.real() != 0 && steps >= 0 && steps < 0x1p62L,
            "steps of {} do not lead from {} to {}", step.real(), start.real(), end.real());
    const Array positions = iota(static_cast<Index>(std::ceil(steps)));
    const auto term = [](auto position, auto first, auto stride) {
        return first + position * stride;
    };
    return map(is_floating(dtype) ? ScalarType::Double : ScalarType::Long, on_numbers(term),
               {positions, start, step})
        .to(dtype);
}

Returns linspace(const Arguments& args) {
    const Index steps = args.integer("steps");
    const ScalarType dtype = args.dtype(ScalarType::Float);
    require_rank(args["start"], "start", 0, 0);
    require_rank(args["end"], "end", 0, 0);
    // Each half counts from its own end, so that both ends are exact.
    const auto term = [](auto position, auto start, auto end, auto count) {
        const auto step = count == 1 ? 0 : (end - start) / (count - 1);
        return position < std::floor(count / 2) || count == 1 ? start + step * position
                                                              : end - step * (count - 1 - position);
    };
    return map(ScalarType::Double, on_floats(term),
               {iota(steps), args["start"].to(dtype), args["end"].to(dtype), steps})
        .to(dtype);
}

}  // namespace

Array blank(const Arguments& args, ScalarType fallback) {
    const Array model = args.tensor_or("self", 0);
    const ScalarType dtype = args.dtype(args.has("self") ? model.dtype : fallback);
    const MemoryFormat format = args.memory_format(MemoryFormat::Preserve);
    if (!args.has("size") && format == MemoryFormat::Preserve) {
        return args.result(window_like(dtype, model));
    }
    return args.result(
        window_in_format(dtype, args.has("size") ? args.integers("size") : model.sizes, format));
}

Array filled(const Array& result, const Array& value) {
    // PyTorch lets a single Half or BFloat16 element overflow to infinity.
    const bool is_narrow = is_floating(result.dtype) && result.dtype != compute_type(result.dtype);
    if (!is_narrow || result.numel() != 1) {
        require_fits(value, result.dtype);
    }
    assign(result, value);
    return result;
}

void define_factories(Table& table) {
    table.add("empty", "size dtype=None memory_format=None", make_empty);
    table.add("zeros", "size dtype=None", make_constant<0>);
    table.add("ones", "size dtype=None", make_constant<1>);
    table.add("full", "size fill_value dtype=None", make_full);
    table.add("empty_like", "self dtype=None memory_format=None", make_empty);
    table.add("zeros_like", "self dtype=None memory_format=None", make_constant<0>);
    table.add("ones_like", "self dtype=None memory_format=None", make_constant<1>);
    table.add("full_like", "self fill_value dtype=None memory_format=None", make_full);
    table.add("new_empty", "self size dtype=None", make_empty);
    table.add("new_zeros", "self size dtype=None", make_constant<0>);
    table.add("new_ones", "self size dtype=None", make_constant<1>);
    table.add("new_full", "self size fill_value dtype=None", make_full);
    table.add("empty_strided", "size stride dtype=None", empty_strided);
    table.add("new_empty_strided", "self size stride dtype=None", empty_strided);
    table.add("scalar_tensor", "s dtype=None",
              [](const Arguments& args) { return Returns(filled(blank(args), args["s"])); });
    table.add("eye", "n m=None dtype=None", eye);
    table.add("arange", "start=0 end step=1 dtype=None", arange);
    table.add("linspace", "start end steps dtype=None", linspace);
}

}  // namespace traceglass::kernels
