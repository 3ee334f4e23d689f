// Writing calls and tensors briefly, and reading results back, for the tests of the kernels.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "core/kernels/kernels.h"

namespace traceglass::test {

using Numbers = std::vector<double>;

/// A tensor that holds `values` in row-major order.
Tensor tensor(const Dims& sizes, const Numbers& values, ScalarType dtype = ScalarType::Float);

/// The elements in row-major order.
Numbers numbers(const Tensor& tensor);

/// Whether the elements are within `tolerance` of `expected`, with NaN where it has NaN.
bool near(const Tensor& tensor, const Numbers& expected, double tolerance = 1e-5);

Literal list(const Dims& values);

struct Named {
    std::string name;
    std::variant<Literal, Tensor, std::vector<Tensor>> value;
};

/// A call with its operands.
struct Invocation {
    /// `name` is without `aten::`.
    Invocation(const std::string& name, const std::vector<Named>& arguments);

    bool supported() const;
    std::vector<Window> infer() const;
    kernels::Results run() const;

    /// What `run` throws, or nothing.
    std::string error() const;

    Call call;
    std::vector<Tensor> operands;
};

/// The first result.
Tensor run(const std::string& name, const std::vector<Named>& arguments);

}  // namespace traceglass::test
