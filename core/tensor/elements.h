// Reading the elements of a tensor of any dtype and any strides, to show or compare them.
#pragma once

#include <complex>
#include <cstdint>
#include <functional>
#include <span>
#include <variant>
#include <vector>

#include "core/tensor/tensor.h"

namespace traceglass {

/// One element, held exactly.
using Element = std::variant<bool, std::int64_t, std::uint64_t, double, std::complex<double>>;

/// The element at `index`, which has one entry per dimension. Throws if it is out of range.
Element element_at(const Tensor& tensor, const Dims& index);

/// The nearest double; for a complex number, its magnitude.
double to_double(const Element& element);

/// Passes all elements to `visit` in row-major order, a block at a time, as `to_double` gives them.
void for_each_block(const Tensor& tensor,
                    const std::function<void(std::span<const double>)>& visit);

/// All elements in row-major order, as `to_double` gives them.
std::vector<double> to_doubles(const Tensor& tensor);

/// The same elements in row-major order on a storage of their own, with the conjugate and negative
/// flags resolved.
Tensor contiguous_copy(const Tensor& tensor);

/// A contiguous copy that NumPy can hold: bfloat16 and float8 become float32, and complex32 becomes
/// complex64, all without loss.
Tensor numpy_copy(const Tensor& tensor);

/// Calls `visit(offset, count, stride)` for each row of `window` in row-major order, where a row is
/// as long as the strides allow. Offset and stride count elements from the start of the storage.
void for_each_row(const Window& window,
                  const std::function<void(std::int64_t, std::int64_t, std::int64_t)>& visit);

}  // namespace traceglass
