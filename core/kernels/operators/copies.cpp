// Operators that move elements without computing on them: casts, joins and reordering.
#include "core/kernels/operators/copies.h"

#include <algorithm>

#include "core/kernels/array/elementwise.h"
#include "core/kernels/array/shapes.h"
#include "core/kernels/operators/factories.h"
#include "core/kernels/operators/families.h"
#include "core/kernels/operators/gathering.h"
#include "core/kernels/operators/views.h"

namespace traceglass::kernels {
namespace {

Returns clone(const Arguments& args) {
    const Array self = args.at(0);
    const ScalarType dtype = args.dtype(self.dtype);
    const MemoryFormat format = args.memory_format(MemoryFormat::Preserve);
    Array result =
        allocate(format == MemoryFormat::Preserve ? window_like(dtype, self)
                                                  : window_in_format(dtype, self.sizes, format));
    assign(result, self);
    return result;
}

Array overwritten(const Arguments& args, const Array& source) {
    return filled(blank(args), source);
}

Returns fill(const Arguments& args) {
    require_rank(args["value"], "value", 0, 0);
    return overwritten(args, args["value"]);
}

// An empty vector may be concatenated with tensors of any shape.
bool is_placeholder(const Array& array) {
    return array.rank() == 1 && array.numel() == 0;
}

Array concatenate(std::vector<Array> arrays, Index dim) {
    require(!arrays.empty(), "the list of tensors is empty");
    ScalarType dtype = ScalarType::Bool;
    MemoryFormat format = arrays.front().suggested_format();
    for (const Array& array : arrays) {
        require(array.rank() > 0, "tensors without dimensions cannot be concatenated");
        dtype = promote(dtype, array.dtype);
        format = array.suggested_format() == format ? format : MemoryFormat::Contiguous;
    }
    std::erase_if(arrays, is_placeholder);
    if (arrays.empty()) {
        return empty(dtype, {0});
    }
    dim = arrays.front().axis(dim);
    Dims sizes = replaced(arrays.front().sizes, dim, 0);
    for (const Array& array : arrays) {
        require_rank(array, "each tensor", std::ssize(sizes), std::ssize(sizes));
        require_sizes(array, "each tensor", replaced(sizes, dim, array.sizes[dim]));
        sizes[dim] += array.sizes[dim];
    }
    Array result = allocate(window_in_format(dtype, sizes, format));
    Index start = 0;
    for (const Array& array : arrays) {
        assign(result.narrow(dim, start, array.sizes[dim]), array);
        start += array.sizes[dim];
    }
    return result;
}

Returns stack(const Arguments& args) {
    std::vector<Array> arrays = args.tensors("tensors");
    for (const Array& array : arrays) {
        require_sizes(array, "each tensor", arrays.front().sizes);
    }
    for (Array& array : arrays) {
        array = array.unsqueeze(args.integer("dim"));
    }
    return concatenate(std::move(arrays), args.integer("dim"));
}

Returns repeat(const Arguments& args) {
    Array source = args["self"];
    const Dims repeats = args.integers("repeats");
    require_rank(source, "self", 0, std::ssize(repeats));
    while (source.rank() < std::ssize(repeats)) {
        source = source.unsqueeze(0);
    }
    Dims pairs;
    Dims sizes;
    for (Index dim = 0; dim < std::ssize(repeats); ++dim) {
        const Dims pair{repeats[dim], source.sizes[2 * dim]};
        pairs = joined(pairs, pair);
        sizes.push_back(product(pair));
        source = source.unsqueeze(2 * dim);
    }
    return full(source.dtype, pairs, source).reshape(sizes);
}

Array rolled(const Array& array, Index dim, Index shift) {
    const Index size = array.size(dim);
    const Index moved = size == 0 ? 0 : (shift % size + size) % size;
    return concatenate({array.narrow(dim, size - moved, moved), array.narrow(dim, 0, size - moved)},
                       dim);
}

Returns roll(const Arguments& args) {
    Array result = args["self"];
    const Dims shifts = args.integers("shifts");
    const Dims dims = args.integers("dims");
    require(shifts.size() == std::max<std::size_t>(dims.size(), 1),
            "there are {} shifts, but {} dimensions", shifts.size(), dims.size());
    if (dims.empty()) {
        return rolled(result.reshape({result.numel()}), 0, shifts.front()).reshape(result.sizes);
    }
    for (std::size_t i = 0; i < dims.size() && result.numel() > 0; ++i) {
        result = rolled(result, dims[i], shifts[i]);
    }
    return result;
}

Array flip(const Array& array, const Dims& dims) {
    Array result = array;
    for (const Index dim : sorted_axes(array, dims)) {
        const Index size = array.sizes[dim];
        result = take(select_slices(result, dim, Array(size - 1) - iota(size)));
    }
    return result;
}

template <bool Upper>
Returns triangle(const Arguments& args) {
    const Array self = args["self"];
    require(self.rank() >= 2, "self must have at least 2 dimensions");
    const Index diagonal = std::clamp(args.integer("diagonal"), -self.size(-2), self.size(-1));
    const Array lower =
        lower_triangle(self.size(-2), self.size(-1), Upper ? diagonal - 1 : diagonal);
    return (Upper ? where(lower, zeros(self.dtype, {}), self) : where(lower, self, 0)).packed();
}

Returns shuffle_channels(const Arguments& args) {
    const Array self = args["self"];
    const Index groups = args.integer("groups");
    require(self.rank() > 2 && groups > 0 && self.size(1) % groups == 0,
            "self must have spatial dimensions, and channels that make {} equal groups", groups);
    return self
        .reshape({self.size(0), groups, self.size(1) / groups,
                  product(part(self.sizes, 2, self.rank()))})
        .transpose(1, 2)
        .reshape(self.sizes);
}

template <bool ToSpace>
Returns shuffle_pixels(const Arguments& args) {
    const Array self = args["self"];
    require(self.rank() >= 3, "self must have at least 3 dimensions");
    const Index factor = args.at(1).integer();
    const Index area = product({factor, factor});
    require(factor > 0 && (ToSpace ? self.size(-3) % area == 0
                                   : self.size(-2) % factor == 0 && self.size(-1) % factor == 0),
            "the factor {} does not divide the sizes", factor);
    const Dims batch = part(self.sizes, 0, self.rank() - 3);
    const Index planes = product(batch) * self.size(-3);
    if (ToSpace) {
        return self.reshape({planes / area, factor, factor, self.size(-2), self.size(-1)})
            .permute({0, 3, 1, 4, 2})
            .reshape(joined(
                batch, {self.size(-3) / area, self.size(-2) * factor, self.size(-1) * factor}));
    }
    const Index height = self.size(-2) / factor;
    const Index width = self.size(-1) / factor;
    return self.reshape({planes, height, factor, width, factor})
        .permute({0, 2, 4, 1, 3})
        .reshape(joined(batch, {self.size(-3) * area, height, width}));
}

Array selected(const Array& array, const Arguments& args) {
    return array.select(args.integer("dim"), args.integer("index"));
}

Array diagonal(const Array& array, const Arguments& args) {
    return array.diagonal(args.integer("offset"), args.integer("dim1"), args.integer("dim2"));
}

// A copy with the same window, on a storage as large, unless elements share their memory.
Array copy_with_strides(const Array& array) {
    if (array.is_number() || repeats_elements(array)) {
        return array.clone();
    }
    const Index bytes = array.storage() ? array.storage()->size() : 0;
    Array copy(array, zeros(ScalarType::Byte, {bytes}).storage());
    copy.device = {};
    assign(copy, array);
    return copy;
}

// Writes into a view: of a copy of `self` for a scatter, and of zeros for the view's gradient.
template <Array (*View)(const Array&, const Arguments&)>
Returns embed(const Arguments& args) {
    const bool scatters = args.has("src");
    const Array source = args[scatters ? "src" : "grad_output"];
    Array result = scatters ? copy_with_strides(args["self"])
                            : zeros(source.dtype, args.integers("input_sizes"));
    const Array view = View(result, args);
    require_sizes(source, "the source", view.sizes);
    assign(view, source);
    return result;
}

Returns diag_embed(const Arguments& args) {
    const Array self = args["self"];
    const Index side = self.size(-1) + std::abs(args.integer("offset"));
    const Index first = wrap_dim(args.integer("dim1"), self.rank() + 1);
    const Index second = wrap_dim(args.integer("dim2"), self.rank() + 1);
    require(first != second, "dim1 and dim2 must differ");
    Dims sizes = part(self.sizes, 0, self.rank() - 1);
    sizes.insert(sizes.begin() + std::min(first, second), side);
    sizes.insert(sizes.begin() + std::max(first, second), side);
    Array result = zeros(self.dtype, sizes);
    assign(diagonal(result, args), self);
    return result;
}

}  // namespace

Array lower_triangle(Index rows, Index columns, Index diagonal) {
    return map(ScalarType::Bool, on_integers(std::less_equal()),
               {iota(columns), iota(rows).unsqueeze(1) + diagonal});
}

void define_copies(Table& table) {
    table.add("clone", "self memory_format=None", clone);
    table.add("_to_copy", "self dtype=None memory_format=None", clone);
    table.add("copy", "self src",
              [](const Arguments& args) { return Returns(overwritten(args, args["src"])); });
    table.add("zero", "self", [](const Arguments& args) { return Returns(overwritten(args, 0)); });
    table.add("fill", "self value", fill);
    table.add("cat", "tensors dim=0", [](const Arguments& args) {
        return Returns(concatenate(args.tensors("tensors"), args.integer("dim")));
    });
    table.add("stack", "tensors dim=0", stack);
    table.add("repeat", "self repeats", repeat);
    table.add("roll", "self shifts dims=None", roll);
    table.add("flip", "self dims", [](const Arguments& args) {
        return Returns(flip(args["self"], args.integers("dims")));
    });
    table.add("triu", "self diagonal=0", triangle<true>);
    table.add("tril", "self diagonal=0", triangle<false>);
    table.add("pixel_shuffle", "self upscale_factor", shuffle_pixels<true>);
    table.add("pixel_unshuffle", "self downscale_factor", shuffle_pixels<false>);
    table.add("channel_shuffle", "self groups", shuffle_channels);
    table.add("diag_embed", "self offset=0 dim1=-2 dim2=-1", diag_embed);
    table.add("select_scatter", "self src dim index", embed<selected>);
    table.add("select_backward", "grad_output input_sizes dim index", embed<selected>);
    table.add("slice_scatter", "self src dim=0 start=None end=None step=1", embed<slice>);
    table.add("slice_backward", "grad_output input_sizes dim start end step", embed<slice>);
    table.add("as_strided_scatter", "self src size stride storage_offset=None", embed<as_strided>);
    table.add("diagonal_scatter", "self src offset=0 dim1=0 dim2=1", embed<diagonal>);
    table.add("diagonal_backward", "grad_output input_sizes offset dim1 dim2", embed<diagonal>);
}

}  // namespace traceglass::kernels
