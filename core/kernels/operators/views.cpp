// Operators whose results share their operand's storage.
#include "core/kernels/operators/views.h"

#include <algorithm>

#include "core/kernels/array/shapes.h"
#include "core/kernels/operators/families.h"
#include "core/kernels/operators/reductions.h"

namespace traceglass::kernels {
namespace {

Returns view(const Arguments& args) {
    std::optional<Array> result = args.at(0).try_view(args.integers("size"));
    require(result.has_value(), "its strides allow no such view; use reshape, which copies");
    return *std::move(result);
}

Returns reinterpret(const Arguments& args) {
    Array result = args["self"];
    const Index old_width = element_size(result.dtype);
    result.dtype = args.dtype(result.dtype);
    const Index width = element_size(result.dtype);
    if (width == old_width) {
        return result;
    }
    require(result.rank() > 0 && result.strides.back() == 1,
            "elements of another size need a last dimension of stride 1");
    const auto rescale = [&](Index& count) {
        require(count * old_width % width == 0, "{} elements of {} bytes make no whole ones of {}",
                count, old_width, width);
        count = count * old_width / width;
    };
    rescale(result.sizes.back());
    rescale(result.offset);
    std::for_each(result.strides.begin(), result.strides.end() - 1, rescale);
    return result;
}

Returns resize(const Arguments& args) {
    Array self = args["self"];
    const Dims sizes = args.has("size") ? args.integers("size") : args["the_template"].sizes;
    refuse_if(!args.in_place(), "resizing a copy");
    if (sizes == self.sizes && !args.has("memory_format")) {
        return self;
    }
    Window window =
        window_in_format(self.dtype, sizes, args.memory_format(MemoryFormat::Contiguous));
    window.offset = self.offset;
    return self.with(window);
}

Returns squeeze(const Arguments& args) {
    Array result = args["self"];
    const Dims axes =
        args.has("dim") ? sorted_axes(result, args.integers("dim")) : all_dims(result);
    for (Index i = std::ssize(axes) - 1; i >= 0; --i) {
        if (result.sizes[axes[i]] == 1) {
            result = result.select(axes[i], 0);
        }
    }
    return result;
}

std::vector<Array> split_into(const Array& array, Index dim, const Dims& lengths) {
    std::vector<Array> parts;
    Index start = 0;
    for (const Index length : lengths) {
        parts.push_back(array.narrow(dim, start, length));
        start += length;
    }
    require(start == array.size(dim), "the parts have {} elements, but the dimension has {}", start,
            array.size(dim));
    return parts;
}

Returns split(const Arguments& args) {
    const Array self = args["self"];
    const Index dim = args.integer("dim");
    const Index total = self.size(dim);
    const Index length = args.integer("split_size");
    require(length > 0 || (length == 0 && total == 0), "split_size must be positive, not {}",
            length);
    Dims lengths(total == 0 ? 0 : (total - 1) / length, length);
    lengths.push_back(total - std::ssize(lengths) * length);
    return split_into(self, dim, lengths);
}

Returns split_with_sizes(const Arguments& args) {
    return split_into(args["self"], args.integer("dim"), args.integers("split_sizes"));
}

Returns unbind(const Arguments& args) {
    const Array self = args["self"];
    const Index dim = args.integer("dim");
    std::vector<Array> slices;
    slices.reserve(self.size(dim));
    for (Index i = 0; i < self.size(dim); ++i) {
        slices.push_back(self.select(dim, i));
    }
    return slices;
}

Array unfold(const Array& array, Index dim, Index size, Index step) {
    if (array.rank() == 0) {
        return unfold(array.unsqueeze(0), dim, size, step).select(0, 0);
    }
    require(size >= 0 && size <= array.size(dim), "a window of {} does not fit in {} elements",
            size, array.size(dim));
    Array windows = array;
    windows.sizes[array.axis(dim)] -= size - 1;
    windows = windows.every(dim, step);
    windows.sizes.push_back(size);
    windows.strides.push_back(array.strides[array.axis(dim)]);
    return windows;
}

Returns restride(const Arguments& args) {
    return as_strided(args["self"], args);
}

void define_rearranging(Table& table) {
    table.add_view("t", "self", [](const Arguments& args) {
        const Array self = args.at(0);
        require_rank(self, "self", 0, 2);
        return Returns(self.transpose(0, -1));
    });
    table.add_view("transpose", "self dim0 dim1", [](const Arguments& args) {
        return Returns(args.at(0).transpose(args.integer("dim0"), args.integer("dim1")));
    });
    table.add_view("permute", "self dims", [](const Arguments& args) {
        return Returns(args.at(0).permute(args.integers("dims")));
    });
    table.add_view("unsqueeze", "self dim", [](const Arguments& args) {
        return Returns(args.at(0).unsqueeze(args.integer("dim")));
    });
    table.add_view("expand", "self size implicit=False", [](const Arguments& args) {
        return Returns(args.at(0).expand(args.integers("size")));
    });
    table.add_view("squeeze", "self dim=None", squeeze);
    table.add_view("view", "self size", view);
    table.add_view("view", "self dtype", reinterpret);
    table.add_view("_unsafe_view", "self size", view);
    table.add_view("_reshape_alias", "self size stride", restride);
    table.add_view("as_strided", "self size stride storage_offset=None", restride);
    constexpr std::string_view kOnlyInPlace = "only the in-place form";
    table.add_view("resize", "self size memory_format=None", resize).limits = kOnlyInPlace;
    table.add_view("resize_as", "self the_template memory_format=None", resize).limits =
        kOnlyInPlace;
}

}  // namespace

Array slice(const Array& array, const Arguments& args) {
    const Index dim = args.integer("dim");
    const Index size = array.size(dim);
    const auto bound = [&](std::string_view name, Index fallback) {
        const Index position = args.has(name) ? args.integer(name) : fallback;
        return std::clamp<Index>(position < 0 ? position + size : position, 0, size);
    };
    const Index start = bound("start", 0);
    return array.narrow(dim, start, std::max<Index>(bound("end", size) - start, 0))
        .every(dim, args.integer("step"));
}

Array as_strided(const Array& array, const Arguments& args) {
    require(!array.is_number(), "self must be a tensor");
    Array result = array;
    result.sizes = Window::contiguous(result.dtype, args.integers("size")).sizes;
    result.strides = args.integers("stride");
    result.offset = args.has("storage_offset") ? args.integer("storage_offset") : result.offset;
    require(result.strides.size() == result.sizes.size(), "there are {} sizes, but {} strides",
            result.sizes.size(), result.strides.size());
    require(result.offset >= 0, "the offset must not be negative");
    // In floating point, which cannot overflow.
    auto end = static_cast<double>(result.offset) + 1;
    for (Index dim = 0; dim < result.rank(); ++dim) {
        require(result.strides[dim] >= 0, "a stride must not be negative");
        end +=
            static_cast<double>(result.sizes[dim] - 1) * static_cast<double>(result.strides[dim]);
    }
    const double bytes = result.numel() == 0 ? 0 : end * element_size(result.dtype);
    require(bytes <= (result.storage() ? result.storage()->size() : 0x1p53),
            "the view needs {} bytes, which is more than its storage has", bytes);
    return result;
}

void define_views(Table& table) {
    for (const std::string_view name : {"alias", "detach", "lift_fresh"}) {
        table.add_view(name, "self", [](const Arguments& args) { return Returns(args.at(0)); });
    }
    define_rearranging(table);
    table.add_view("select", "self dim index", [](const Arguments& args) {
        return Returns(args.at(0).select(args.integer("dim"), args.integer("index")));
    });
    table.add_view("slice", "self dim=0 start=None end=None step=1",
                   [](const Arguments& args) { return Returns(slice(args.at(0), args)); });
    table.add_view("narrow", "self dim start length", [](const Arguments& args) {
        const Index dim = args.integer("dim");
        const Index start = args.integer("start");
        return Returns(args.at(0).narrow(dim, start < 0 ? start + args.at(0).size(dim) : start,
                                         args.integer("length")));
    });
    table.add_view("diagonal", "self offset=0 dim1=0 dim2=1", [](const Arguments& args) {
        return Returns(args.at(0).diagonal(args.integer("offset"), args.integer("dim1"),
                                           args.integer("dim2")));
    });
    table.add_view("unfold", "self dimension size step", [](const Arguments& args) {
        return Returns(unfold(args.at(0), args.integer("dimension"), args.integer("size"),
                              args.integer("step")));
    });
    table.add_view("split", "self split_size dim=0", split);
    table.add_view("unsafe_split", "self split_size dim=0", split);
    table.add_view("split_with_sizes", "self split_sizes dim=0", split_with_sizes);
    table.add_view("unsafe_split_with_sizes", "self split_sizes dim=0", split_with_sizes);
    table.add_view("unbind", "self dim=0", unbind);
}

}  // namespace traceglass::kernels
