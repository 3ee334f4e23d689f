#include "core/kernels/array/array.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "core/kernels/array/dtypes.h"
#include "core/kernels/array/shapes.h"

namespace traceglass::kernels {
namespace {

void resolve_unknown_size(Dims& shape, Index count) {
    const Dims asked = shape;
    const auto unknown = std::find(shape.begin(), shape.end(), -1);
    if (unknown != shape.end()) {
        *unknown = 1;
        const Index known = product(shape);
        *unknown = known > 0 ? count / known : -1;
    }
    if (std::ranges::any_of(shape, [](Index size) { return size < 0; }) ||
        product(shape) != count) {
        throw Error("the sizes {} do not fit {} elements", list_text(asked), count);
    }
}

template <typename T>
T only_element(const Array& array, ScalarType type) {
    require(array.numel() == 1, "a tensor of {} elements is not one number", array.numel());
    if (!array.is_number()) {
        require_elements();
    }
    T value{};
    convert({reinterpret_cast<std::byte*>(&value), type, 0}, {array.bytes(), array.dtype, 0}, 1);
    return value;
}

}  // namespace

Array::Array(const Window& window, std::shared_ptr<Storage> storage, bool is_operand)
    : Window(window), storage_(std::move(storage)), is_operand_(is_operand) {}

Array::Array(double number) : is_number_(true) {
    dtype = ScalarType::Double;
    std::memcpy(number_, &number, sizeof number);
}

Array::Array(Index number) : is_number_(true) {
    dtype = ScalarType::Long;
    std::memcpy(number_, &number, sizeof number);
}

Array::Array(bool number) : is_number_(true) {
    dtype = ScalarType::Bool;
    std::memcpy(number_, &number, sizeof number);
}

Array::Array(const Array& other) = default;
Array::Array(Array&& other) noexcept = default;
Array& Array::operator=(const Array& other) = default;
Array& Array::operator=(Array&& other) noexcept = default;
Array::~Array() = default;

std::byte* Array::bytes() const {
    if (storage_) {
        return storage_->data() + offset * element_size(dtype);
    }
    return is_number_ ? number_ : nullptr;
}

double Array::real() const {
    return only_element<double>(*this, ScalarType::Double);
}

Index Array::integer() const {
    return only_element<Index>(*this, ScalarType::Long);
}

Index Array::axis(Index dim) const {
    return wrap_dim(dim, rank());
}

Index Array::size(Index dim) const {
    require(rank() > 0, "a tensor without dimensions has no dimension {}", dim);
    return sizes[axis(dim)];
}

Array Array::with(const Window& window) const {
    return {window, is_number_ ? full(dtype, sizes, *this).storage_ : storage_, is_operand_};
}

Array Array::narrow(Index dim, Index start, Index length) const {
    const Index available = size(dim);
    require(start >= 0 && length >= 0 && start <= available && length <= available - start,
            "{} elements from {} do not fit in a dimension of size {}", length, start, available);
    return with(Window::narrow(axis(dim), start, length));
}

Array Array::select(Index dim, Index index) const {
    return with(Window::select(axis(dim), wrap_index(index, size(dim))));
}

Array Array::every(Index dim, Index step) const {
    require(step > 0, "the step must be positive, not {}", step);
    const Index available = size(dim);
    Array view = *this;
    view.sizes[axis(dim)] = available == 0 ? 0 : (available - 1) / step + 1;
    view.strides[axis(dim)] *= step;
    return view;
}

Array Array::unsqueeze(Index dim) const {
    dim = wrap_dim(dim, rank() + 1);
    Array view = *this;
    view.strides.insert(view.strides.begin() + dim, dim < rank() ? sizes[dim] * strides[dim] : 1);
    view.sizes.insert(view.sizes.begin() + dim, 1);
    return view;
}

Array Array::permute(const Dims& order) const {
    require(std::ssize(order) == rank(), "the order lists {} dimensions, but there are {}",
            order.size(), rank());
    const Dims axes = sorted_axes(*this, order);
    Array view = *this;
    for (const Index dim : axes) {
        view.sizes[dim] = sizes[axis(order[dim])];
        view.strides[dim] = strides[axis(order[dim])];
    }
    return view;
}

Array Array::transpose(Index first, Index second) const {
    first = axis(first);
    second = axis(second);
    Array view = *this;
    if (first != second) {
        std::swap(view.sizes[first], view.sizes[second]);
        std::swap(view.strides[first], view.strides[second]);
    }
    return view;
}

Array Array::move_dim(Index from, Index to) const {
    to = axis(to);
    Array view = *this;
    for (Index dim = axis(from); dim != to;) {
        const Index next = dim < to ? dim + 1 : dim - 1;
        std::swap(view.sizes[dim], view.sizes[next]);
        std::swap(view.strides[dim], view.strides[next]);
        dim = next;
    }
    return view;
}

Array Array::expand(const Dims& shape) const {
    const auto refuse = [&] {
        return Error("the sizes {} cannot be expanded to {}", list_text(sizes), list_text(shape));
    };
    if (shape.size() < sizes.size()) {
        throw refuse();
    }
    Array view = *this;
    while (view.sizes.size() < shape.size()) {
        view = view.unsqueeze(0);
    }
    const Index added = view.rank() - rank();
    for (Index dim = 0; dim < view.rank(); ++dim) {
        if (shape[dim] == view.sizes[dim] || (shape[dim] == -1 && dim >= added)) {
            continue;
        }
        if (view.sizes[dim] != 1 || shape[dim] < 0) {
            throw refuse();
        }
        view.sizes[dim] = shape[dim];
        view.strides[dim] = 0;
    }
    product(view.sizes);
    return view;
}

Array Array::diagonal(Index shift, Index first, Index second) const {
    first = axis(first);
    second = axis(second);
    require(first != second, "the two dimensions of a diagonal must differ, but both are {}",
            first);
    const Index length = std::max<Index>(shift >= 0 ? std::min(size(first), size(second) - shift)
                                                    : std::min(size(first) + shift, size(second)),
                                         0);
    Array view =
        with(Window::select(std::max(first, second), 0).select(std::min(first, second), 0));
    if (length > 0) {
        view.offset += shift >= 0 ? shift * strides[second] : -shift * strides[first];
    }
    view.sizes.push_back(length);
    view.strides.push_back(strides[first] + strides[second]);
    return view;
}

std::optional<Array> Array::try_view(Dims shape) const {
    resolve_unknown_size(shape, numel());
    Array view = *this;
    view.strides = Window::contiguous(dtype, shape).strides;
    view.sizes = std::move(shape);
    if (is_contiguous()) {
        return view;
    }
    // Each run of dimensions that is evenly strided must be covered by whole new dimensions.
    Index next = view.rank() - 1;
    Index run_stride = strides.back();
    Index run_length = 1;
    for (Index dim = rank() - 1; dim >= 0; --dim) {
        run_length *= sizes[dim];
        if (dim > 0 && (sizes[dim - 1] == 1 || strides[dim - 1] == run_length * run_stride)) {
            continue;
        }
        Index covered = 1;
        for (; next >= 0 && (covered < run_length || view.sizes[next] == 1); --next) {
            view.strides[next] = covered * run_stride;
            covered *= view.sizes[next];
        }
        if (covered != run_length) {
            return std::nullopt;
        }
        run_stride = strides[std::max<Index>(dim - 1, 0)];
        run_length = 1;
    }
    return view;
}

Array Array::reshape(const Dims& shape) const {
    std::optional<Array> view = try_view(shape);
    return view ? *std::move(view) : *packed().try_view(shape);
}

Array Array::to(ScalarType type) && {
    return type == dtype ? std::move(*this) : clone(type);
}

Array Array::to(ScalarType type) const& {
    return type == dtype ? *this : clone(type);
}

Array Array::packed(ScalarType type) const {
    if (type == dtype && is_contiguous()) {
        return *this;
    }
    return full(type, sizes, *this);
}

Array Array::in_format(MemoryFormat format, ScalarType type) const {
    const Window wanted = window_in_format(type, sizes, format);
    bool fits = type == dtype;
    for (Index dim = 0; dim < rank(); ++dim) {
        fits = fits && (sizes[dim] == 1 || strides[dim] == wanted.strides[dim]);
    }
    Array result = fits ? *this : allocate(wanted);
    if (fits) {
        result.strides = wanted.strides;
    } else {
        assign(result, *this);
    }
    return result;
}

Array Array::clone(ScalarType type) const {
    Array copy = allocate(window_like(type, *this));
    assign(copy, *this);
    return copy;
}

MemoryFormat Array::suggested_format() const {
    if ((rank() != 4 && rank() != 5) || strides[1] == 0 || numel() == 0) {
        return MemoryFormat::Contiguous;
    }
    Index extent = strides[1] * sizes[1];
    for (Index dim = rank() - 1; dim >= 0; dim -= dim == 2 ? 2 : 1) {
        // Strides that fit both formats count as contiguous.
        if (strides[dim] < extent || (dim == 0 && extent == strides[1])) {
            return MemoryFormat::Contiguous;
        }
        extent = strides[dim] * sizes[dim];
    }
    return rank() == 4 ? MemoryFormat::ChannelsLast : MemoryFormat::ChannelsLast3d;
}

Array allocate(const Window& window) {
    return {window, computing() ? std::make_shared<Storage>(window.end_byte()) : nullptr};
}

Array empty(ScalarType dtype, const Dims& sizes) {
    return allocate(Window::contiguous(dtype, sizes));
}

Array full(ScalarType dtype, const Dims& sizes, const Array& value) {
    Array result = empty(dtype, sizes);
    assign(result, value);
    return result;
}

Array zeros(ScalarType dtype, const Dims& sizes) {
    return full(dtype, sizes, 0);
}

Array iota(Index count) {
    Array result = empty(ScalarType::Long, {count});
    parallel_ranges(count, 1, [&](Index begin, Index end) {
        std::iota(result.data<Index>() + begin, result.data<Index>() + end, begin);
    });
    return result;
}

bool repeats_elements(const Array& array) {
    for (Index dim = 0; dim < array.rank(); ++dim) {
        if (array.strides[dim] == 0 && array.sizes[dim] > 1) {
            return array.numel() > 0;
        }
    }
    return false;
}

bool overlaps_partly(const Array& destination, const Array& source) {
    if (!source.storage() || source.storage() != destination.storage()) {
        return false;
    }
    const bool same = destination.dtype == source.dtype && destination.offset == source.offset &&
                      destination.sizes == source.sizes && destination.strides == source.strides;
    return !same && destination.offset * element_size(destination.dtype) < source.end_byte() &&
           source.offset * element_size(source.dtype) < destination.end_byte();
}

}  // namespace traceglass::kernels
