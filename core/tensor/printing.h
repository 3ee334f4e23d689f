// Tensors, numbers and sizes as text, the same in every locale.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>

#include "core/tensor/elements.h"

namespace traceglass {

/// Enough digits to tell `element` from every other value of `dtype`.
std::string exact_text(const Element& element, ScalarType dtype);

/// Integers exactly; other numbers to four decimals, or in scientific form if large or small.
std::string short_text(const Element& element);

/// Nested rows over several lines, with the middle of a large tensor left out, and then the type:
/// `[ CPUFloatType{2,3} ]`.
std::string tensor_text(const Tensor& tensor);

/// The first few elements on one line, and then the type.
std::string tensor_preview(const Tensor& tensor);

std::ostream& operator<<(std::ostream& out, const Tensor& tensor);

/// `512 B`, `48 KiB`, `1.5 GiB`.
std::string bytes_text(std::int64_t bytes);

/// `1 step`, `2 steps`.
std::string count_text(std::int64_t count, std::string_view noun);

}  // namespace traceglass
