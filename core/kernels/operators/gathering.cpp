#include "core/kernels/operators/gathering.h"

#include <algorithm>
#include <vector>

#include "core/kernels/array/shapes.h"
#include "core/kernels/operators/pointwise.h"

namespace traceglass::kernels {
namespace {

Array offsets_along(const Array& array, Index dim, const Array& index, bool from_end) {
    require(index.dtype == ScalarType::Long || index.dtype == ScalarType::Int || index.numel() == 0,
            "an index must have the dtype Long or Int, not {}", scalar_name(index.dtype));
    const auto locate = [](Index position, Index size, Index stride, Index wraps) {
        require(position >= 0 || wraps != 0, "index {} is out of range for a dimension of size {}",
                position, size);
        return wrap_index(position, size) * stride;
    };
    return map(ScalarType::Long, on_integers(locate),
               {index, array.sizes[dim], array.strides[dim], Array(from_end)});
}

Array at_least_one_dim(const Array& array) {
    return array.rank() == 0 ? array.unsqueeze(0) : array;
}

// Replaces the dimensions `indexed` of `array` by those of `offsets`, which go in at `place`.
Selection splice(const Array& array, const Dims& indexed, Index place, const Array& offsets) {
    Selection selection{{}, array, offsets};
    for (Index i = std::ssize(indexed) - 1; i >= 0; --i) {
        selection.base = array.with(selection.base.Window::select(indexed[i], 0));
    }
    const Dims kept = selection.base.sizes;
    selection.sizes =
        joined(joined(part(kept, 0, place), offsets.sizes), part(kept, place, std::ssize(kept)));
    for (Index i = 0; i < offsets.rank(); ++i) {
        selection.base = selection.base.unsqueeze(place);
    }
    for (Index i = place; i < std::ssize(kept); ++i) {
        selection.offsets = selection.offsets.unsqueeze(-1);
    }
    return selection;
}

template <typename T, typename Operation>
void put_as(const Selection& selection, const Array& values, Operation operation) {
    const auto write = [&](const Run& run, Index length) {
        for (Index i = 0; i < length; ++i) {
            T& target = (&at<T>(run[1], i))[at<Index>(run[2], i)];
            target = operation(target, at<T>(run[0], i));
        }
    };
    for_each_run(std::array{&values, &selection.base, &selection.offsets}, write, Order::RowMajor);
}

}  // namespace

Selection select_elements(const Array& array, Index dim, const Array& index) {
    Array base = at_least_one_dim(array);
    dim = base.axis(dim);
    const Array offsets = offsets_along(base, dim, index, false);
    if (index.numel() == 0) {
        return {index.sizes, base, offsets};
    }
    const Dims sizes = at_least_one_dim(index).sizes;
    require(sizes.size() == base.sizes.size(), "index has {} dimensions, but self has {}",
            index.rank(), array.rank());
    for (Index other = 0; other < base.rank(); ++other) {
        require(other == dim || sizes[other] <= base.sizes[other],
                "index is larger than self in dimension {}", other);
        base.sizes[other] = other == dim ? 1 : sizes[other];
    }
    return {index.sizes, base, offsets};
}

Selection select_slices(const Array& array, Index dim, const Array& index, bool from_end) {
    const Array whole = at_least_one_dim(array);
    dim = whole.axis(dim);
    return splice(whole, {dim}, dim, offsets_along(whole, dim, index, from_end));
}

Selection select_advanced(const Array& array, std::span<const std::optional<Array>> indices) {
    Dims indexed;
    Array offsets = 0;
    std::vector<Array> positions;
    Index dim = 0;
    for (const std::optional<Array>& index : indices) {
        const bool is_mask =
            index && (index->dtype == ScalarType::Bool || index->dtype == ScalarType::Byte);
        const Index covered = is_mask ? index->rank() : 1;
        require(dim + covered <= array.rank(), "there are too many indices for {} dimensions",
                array.rank());
        if (is_mask) {
            require_sizes(*index, "the mask", part(array.sizes, dim, dim + covered));
        }
        const std::optional<Array> rows = is_mask ? nonzero(*index) : index;
        for (Index i = 0; i < covered && rows; ++i) {
            indexed.push_back(dim + i);
            positions.push_back(is_mask ? rows->select(1, i) : *rows);
        }
        dim += covered;
    }
    require(!indexed.empty(), "at least one index must be a tensor");
    for (std::size_t i = 0; i < indexed.size(); ++i) {
        offsets = offsets + offsets_along(array, indexed[i], positions[i], true);
    }
    const bool adjacent = indexed.back() - indexed.front() + 1 == std::ssize(indexed);
    return splice(array, indexed, adjacent ? indexed.front() : 0, offsets);
}

Array take(const Selection& selection) {
    Array result = empty(selection.base.dtype, selection.sizes);
    with_bits_type(result.dtype, [&]<typename T>(T) {
        const auto read = [](const Run& run, Index length) {
            if (run[2].stride == 0) {
                std::byte* const first = run[1].data + at<Index>(run[2], 0) * Index{sizeof(T)};
                convert(run[0], {first, run[1].dtype, run[1].stride}, length);
                return;
            }
            for (Index i = 0; i < length; ++i) {
                at<T>(run[0], i) = (&at<T>(run[1], i))[at<Index>(run[2], i)];
            }
        };
        for_each_run(std::array<const Array*, 3>{&result, &selection.base, &selection.offsets},
                     read);
    });
    return result;
}

void put(const Selection& selection, const Array& values, Combine combine) {
    const Array source = values.to(selection.base.dtype).expand(selection.sizes);
    if (combine == Combine::Replace) {
        with_bits_type(source.dtype, [&]<typename T>(T) {
            put_as<T>(selection, source, [](T /*old*/, T value) { return value; });
        });
        return;
    }
    with_compute_type(source.dtype, [&]<typename T>(T) {
        if (combine == Combine::Add) {
            put_as<T>(selection, source, std::plus());
        } else if (combine == Combine::Multiply) {
            put_as<T>(selection, source, std::multiplies());
        } else {
            put_as<T>(selection, source, combine == Combine::Maximum ? maximum<T> : minimum<T>);
        }
    });
}

Array nonzero(const Array& array) {
    require_elements();
    const Array truths = array.packed(ScalarType::Bool);
    const std::span flags(truths.data<std::uint8_t>(), truths.numel());
    Array rows =
        empty(ScalarType::Long, {truths.numel() - std::ranges::count(flags, 0), array.rank()});
    auto* row = rows.data<Index>();
    for (Index flat = 0; flat < truths.numel(); ++flat) {
        if (flags[flat] != 0) {
            for (Index dim = array.rank() - 1, rest = flat; dim >= 0; rest /= array.sizes[dim--]) {
                row[dim] = rest % array.sizes[dim];
            }
            row += array.rank();
        }
    }
    return rows;
}

}  // namespace traceglass::kernels
