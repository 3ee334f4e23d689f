// Tensors in NumPy's .npy files.
#pragma once

#include <filesystem>
#include <string>

#include "core/tensor/tensor.h"

namespace traceglass {

/// NumPy's code for a dtype that it has, such as `<f4`.
std::string numpy_descr(ScalarType dtype);

/// Writes `numpy_copy(tensor)`. Throws if it cannot, or if `path` is a file of another kind.
void save_npy(const Tensor& tensor, const std::filesystem::path& path);

/// Reads an array of numbers in either order, either byte order and any header version.
Tensor load_npy(const std::filesystem::path& path);

}  // namespace traceglass
