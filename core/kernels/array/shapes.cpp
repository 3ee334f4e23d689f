#include "core/kernels/array/shapes.h"

#include <algorithm>
#include <numeric>

namespace traceglass::kernels {
namespace {

// `order` lists the dimensions from the innermost to the outermost.
Window window_in_order(ScalarType dtype, const Dims& sizes, const Dims& order) {
    Window window = Window::contiguous(dtype, sizes);
    Index stride = 1;
    for (const Index dim : order) {
        window.strides[dim] = stride;
        stride *= std::max<Index>(sizes[dim], 1);
    }
    return window;
}

Index broadcast_stride(const Array& array, const Dims& sizes, Index dim) {
    const Index own = dim - (std::ssize(sizes) - array.rank());
    return own < 0 || array.sizes[own] != sizes[dim] ? 0 : array.strides[own];
}

// Positive if `inner` belongs outside `outer`, negative if it is in place, 0 if no model says.
int compare_dims(const Dims& sizes, ArrayRefs models, Index inner, Index outer) {
    for (const Array* model : models) {
        const Index inner_stride = broadcast_stride(*model, sizes, inner);
        const Index outer_stride = broadcast_stride(*model, sizes, outer);
        if (inner_stride == 0 || outer_stride == 0) {
            continue;
        }
        if (inner_stride != outer_stride) {
            return inner_stride > outer_stride ? 1 : -1;
        }
        if (sizes[inner] > sizes[outer]) {
            return 1;
        }
    }
    return 0;
}

}  // namespace

void fail(fmt::string_view text, fmt::format_args values) {
    throw Error("{}", fmt::vformat(text, values));
}

void require_rank(const Array& array, std::string_view role, Index least, Index most) {
    if (array.rank() < least || array.rank() > most) {
        const bool too_few = array.rank() < least;
        const char* bound = too_few ? "at least " : "at most ";
        throw Error("{} must have {}{} dimensions, but has {}", role, least == most ? "" : bound,
                    too_few ? least : most, array.rank());
    }
}

void require_sizes(const Array& array, std::string_view role, const Dims& sizes) {
    if (array.sizes != sizes) {
        throw Error("{} must have the sizes {}, but has {}", role, list_text(sizes),
                    list_text(array.sizes));
    }
}

std::string list_text(const Dims& values) {
    std::string text;
    for (const Index value : values) {
        text += fmt::format("{}{}", text.empty() ? "" : ", ", value);
    }
    return "[" + text + "]";
}

Index wrap_dim(Index dim, Index rank) {
    const Index count = std::max<Index>(rank, 1);
    require(dim >= -count && dim < count, "dimension {} is out of range: it must be from {} to {}",
            dim, -count, count - 1);
    return dim < 0 ? dim + count : dim;
}

Index wrap_index(Index index, Index size) {
    require(index >= -size && index < size, "index {} is out of range for a dimension of size {}",
            index, size);
    return index < 0 ? index + size : index;
}

Dims sorted_axes(const Array& array, const Dims& dims) {
    Dims axes;
    for (const Index dim : dims) {
        const Index axis = array.axis(dim);
        const auto place = std::lower_bound(axes.begin(), axes.end(), axis);
        require(place == axes.end() || *place != axis, "dimension {} is listed twice", axis);
        axes.insert(place, axis);
    }
    return array.rank() == 0 ? Dims{} : axes;
}

Dims part(const Dims& values, Index begin, Index end) {
    return {values.begin() + begin, values.begin() + end};
}

Dims joined(const Dims& first, const Dims& second) {
    Dims both = first;
    for (const Index value : second) {
        both.push_back(value);
    }
    return both;
}

Dims replaced(const Dims& values, Index position, Index value) {
    Dims changed = values;
    changed[position] = value;
    return changed;
}

Index product(const Dims& values) {
    Index result = 1;
    for (const Index value : values) {
        if (__builtin_mul_overflow(result, value, &result)) {
            throw Error("no tensor can have the sizes {}", list_text(values));
        }
    }
    return result;
}

Dims broadcast(const Dims& first, const Dims& second) {
    const bool first_is_longer = first.size() >= second.size();
    Dims sizes = first_is_longer ? first : second;
    const Dims& shorter = first_is_longer ? second : first;
    for (std::size_t dim = 0; dim < shorter.size(); ++dim) {
        Index& size = sizes[sizes.size() - shorter.size() + dim];
        if (size == 1) {
            size = shorter[dim];
        } else if (shorter[dim] != 1 && shorter[dim] != size) {
            throw Error("the sizes {} and {} do not broadcast: {} is not {}", list_text(first),
                        list_text(second), first_is_longer ? size : shorter[dim],
                        first_is_longer ? shorter[dim] : size);
        }
    }
    return sizes;
}

Window window_in_format(ScalarType dtype, const Dims& sizes, MemoryFormat format) {
    if (format == MemoryFormat::Contiguous || format == MemoryFormat::Preserve) {
        return Window::contiguous(dtype, sizes);
    }
    const Dims order =
        format == MemoryFormat::ChannelsLast ? Dims{1, 3, 2, 0} : Dims{1, 4, 3, 2, 0};
    require(sizes.size() == order.size(), "{} needs {} dimensions, not {}",
            kMemoryFormatNames[format], order.size(), sizes.size());
    return window_in_order(dtype, sizes, order);
}

Window window_like(ScalarType dtype, const Dims& sizes, ArrayRefs models) {
    if (std::ranges::all_of(models, &Window::is_contiguous)) {
        return Window::contiguous(dtype, sizes);
    }
    Dims order(sizes.size());
    std::iota(order.rbegin(), order.rend(), 0);
    // An insertion sort, because dimensions that no model compares must keep their places.
    for (Index next = 1; next < std::ssize(order); ++next) {
        Index moving = next;
        for (Index earlier = next - 1; earlier >= 0; --earlier) {
            const int comparison = compare_dims(sizes, models, order[earlier], order[moving]);
            if (comparison < 0) {
                break;
            }
            if (comparison > 0) {
                std::swap(order[earlier], order[moving]);
                moving = earlier;
            }
        }
    }
    return window_in_order(dtype, sizes, order);
}

Window window_like(ScalarType dtype, const Array& model) {
    const Array* const models[] = {&model};
    return window_like(dtype, model.sizes, models);
}

}  // namespace traceglass::kernels
