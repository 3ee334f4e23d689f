#include "core/tensor/window.h"

#include <algorithm>
#include <numeric>

#include <boost/container_hash/hash.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/tensor/error.h"

namespace traceglass {

Window Window::contiguous(ScalarType dtype, Dims sizes) {
    Window window{.dtype = dtype, .sizes = std::move(sizes)};
    window.strides.resize(window.sizes.size());
    std::int64_t stride = 1;
    std::int64_t bytes = element_size(dtype);
    for (std::size_t dim = window.sizes.size(); dim-- > 0;) {
        const std::int64_t size = window.sizes[dim];
        if (size < 0 || __builtin_mul_overflow(bytes, std::max<std::int64_t>(size, 1), &bytes)) {
            throw Error("no tensor can have the sizes [{}]", fmt::join(window.sizes, ", "));
        }
        window.strides[dim] = stride;
        stride *= std::max<std::int64_t>(size, 1);
    }
    return window;
}

std::int64_t Window::end_byte() const {
    if (!is_addressable() || numel() == 0) {
        return 0;
    }
    std::int64_t last = offset;
    for (std::size_t dim = 0; dim < sizes.size(); ++dim) {
        last += (sizes[dim] - 1) * strides[dim];
    }
    return (last + 1) * element_size(dtype);
}

Window Window::narrow(std::int64_t dim, std::int64_t start, std::int64_t length) const {
    Window part = *this;
    part.offset += start * strides[dim];
    part.sizes[dim] = length;
    return part;
}

Window Window::select(std::int64_t dim, std::int64_t index) const {
    Window part = narrow(dim, index, 1);
    part.sizes.erase(part.sizes.begin() + dim);
    part.strides.erase(part.strides.begin() + dim);
    return part;
}

std::size_t hash_value(const Window& window) {
    std::size_t hash = boost::hash_range(window.sizes.begin(), window.sizes.end());
    boost::hash_range(hash, window.strides.begin(), window.strides.end());
    boost::hash_combine(hash, window.offset);
    boost::hash_combine(hash, window.dtype);
    return hash;
}

std::string type_name(const Window& window) {
    return fmt::format("{}{{{}}}", window.type().toString(window.dtype),
                       fmt::join(window.sizes, ","));
}

std::string shape_text(const Dims& sizes) {
    return sizes.empty() ? "scalar" : fmt::format("{}", fmt::join(sizes, "×"));
}

Dims index_of(std::int64_t position, const Dims& sizes) {
    Dims index(sizes.size());
    for (std::size_t dim = sizes.size(); dim-- > 0;) {
        index[dim] = position % sizes[dim];
        position /= sizes[dim];
    }
    return index;
}

std::int64_t offset_of(const Window& window, const Dims& index) {
    return std::inner_product(index.begin(), index.end(), window.strides.begin(), window.offset);
}

std::optional<Dims> index_at(const Window& window, std::int64_t offset) {
    std::int64_t rest = offset - window.offset;
    if (rest < 0 || window.numel() == 0) {
        return std::nullopt;
    }
    Dims order(window.rank());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, std::greater(), [&](std::int64_t dim) { return window.strides[dim]; });
    Dims index(window.rank(), 0);
    for (const std::int64_t dim : order) {
        if (window.strides[dim] > 0) {
            index[dim] = std::min(rest / window.strides[dim], window.sizes[dim] - 1);
            rest -= index[dim] * window.strides[dim];
        }
    }
    return rest == 0 ? std::optional(index) : std::nullopt;
}

std::optional<Window> expanded(Window window, const Dims& sizes) {
    while (window.sizes.size() > sizes.size() && window.sizes.front() == 1) {
        window = window.select(0, 0);
    }
    while (window.sizes.size() < sizes.size()) {
        window.sizes.insert(window.sizes.begin(), 1);
        window.strides.insert(window.strides.begin(), 0);
    }
    for (std::size_t dim = 0; dim < sizes.size(); ++dim) {
        if (window.sizes[dim] == 1) {
            window.sizes[dim] = sizes[dim];
            window.strides[dim] = 0;
        }
    }
    return window.sizes == sizes ? std::optional(std::move(window)) : std::nullopt;
}

}  // namespace traceglass
