#include "core/tensor/window.h"

#include <algorithm>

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

std::int64_t Window::numel() const {
    std::int64_t count = 1;
    for (const std::int64_t size : sizes) {
        count *= size;
    }
    return count;
}

bool Window::is_contiguous() const {
    std::int64_t expected = 1;
    bool in_order = true;
    for (std::size_t dim = sizes.size(); dim-- > 0;) {
        in_order = in_order && (sizes[dim] == 1 || strides[dim] == expected);
        expected *= sizes[dim];
    }
    return in_order || expected == 0;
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

}  // namespace traceglass
