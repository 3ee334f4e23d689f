// Data into tensors and out of them. What leaves is recorded as an escape or a branch.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <ranges>
#include <vector>

#include "core/engine/op.h"
#include "core/tensor/error.h"

namespace traceglass {
namespace engine {

/// An uninitialized tensor for `count` numbers. Throws if `sizes` holds another count.
Tensor allocate_for(ScalarType dtype, const Dims& sizes, std::int64_t count);

/// Records `filled` as data from outside, and returns it.
Tensor constant(Tensor filled);

/// A contiguous copy of `self` as `dtype`, recorded as an escape.
Tensor escaping_copy(const Tensor& self, ScalarType dtype);

/// The one element of `self`, recorded as an escape.
Literal escaping_element(const Tensor& self);

/// The address of the first element of `self`, recorded as an escape.
void* escaping_pointer(const Tensor& self, ScalarType dtype);

}  // namespace engine

template <typename Range>
concept Numbers = std::ranges::sized_range<Range> && Number<std::ranges::range_value_t<Range>>;

/// A tensor with a copy of `numbers` in row-major order. Their C++ type gives its dtype.
template <Numbers Range>
Tensor tensor(const Range& numbers, const Dims& sizes) {
    using T = std::ranges::range_value_t<Range>;
    Tensor filled = engine::allocate_for(dtype_of<T>(), sizes, std::ssize(numbers));
    std::ranges::copy(numbers, reinterpret_cast<T*>(filled.bytes()));
    return engine::constant(std::move(filled));
}

/// The same with one dimension.
template <Numbers Range>
Tensor tensor(const Range& numbers) {
    return tensor(numbers, {std::ssize(numbers)});
}

/// A tensor with no dimensions: `tensor(2.5f)`.
template <Number T>
Tensor tensor(T number) {
    return tensor(std::array{number}, {});
}

/// A vector: `tensor({1, 2, 3})`.
template <Number T>
Tensor tensor(std::initializer_list<T> numbers) {
    return tensor(numbers, {std::ssize(numbers)});
}

/// A matrix: `tensor({{1.f, 2.f}, {3.f, 4.f}})`. Throws if the rows differ in length.
template <Number T>
Tensor tensor(std::initializer_list<std::initializer_list<T>> rows) {
    const std::int64_t columns = std::ssize(*rows.begin());
    std::vector<T> numbers;
    for (const auto& row : rows) {
        if (std::ssize(row) != columns) {
            throw Error("tensor: one row has {} numbers and another {}", columns, row.size());
        }
        numbers.insert(numbers.end(), row.begin(), row.end());
    }
    return tensor(numbers, {std::ssize(rows), columns});
}

/// The one element of `self`, converted to `T`.
template <Number T = double>
T item(const Tensor& self) {
    const Literal element = engine::escaping_element(self);
    if (const auto* integer = element.as<std::int64_t>()) {
        return static_cast<T>(*integer);
    }
    const auto* real = element.as<double>();
    return real ? static_cast<T>(*real) : static_cast<T>(element == Literal(true));
}

/// The elements of `self` in row-major order, converted to `T`.
template <Number T = double>
std::vector<T> to_vector(const Tensor& self) {
    const Tensor copy = engine::escaping_copy(self, dtype_of<T>());
    const auto* first = reinterpret_cast<const T*>(copy.bytes());
    return std::vector<T>(first, first + copy.numel());
}

/// The address of the first element, for reading and writing. `T` must match the dtype. It is valid
/// until `self` is resized, or used by a lazy or explicit trace.
template <Number T>
T* data_ptr(const Tensor& self) {
    return static_cast<T*>(engine::escaping_pointer(self, dtype_of<T>()));
}

/// Whether the one element of `self` is not zero: `if (is_nonzero(sum(x) > 0))`.
bool is_nonzero(const Tensor& self);

/// Whether two tensors have the same sizes and elements.
inline bool equal(const Tensor& self, const Tensor& other) {
    return Op("equal").read("self", self).read("other", other).test();
}

/// Whether `|self - other| <= atol + rtol * |other|` everywhere.
inline bool allclose(const Tensor& self, const Tensor& other, double rtol = 1e-5,
                     double atol = 1e-8) {
    return Op("allclose")
        .read("self", self)
        .read("other", other)
        .with("rtol", rtol)
        .with("atol", atol)
        .test();
}

}  // namespace traceglass
