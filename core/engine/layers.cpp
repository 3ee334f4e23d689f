#include "core/engine/layers.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "core/engine/movement.h"

namespace traceglass {
namespace {

std::int64_t product(const Dims& sizes) {
    return std::reduce(sizes.begin(), sizes.end(), std::int64_t{1}, std::multiplies());
}

// All sizes but the last `count`.
Dims leading(const Tensor& tensor, int count) {
    return {tensor.sizes().begin(), tensor.sizes().end() - count};
}

Dims followed_by(const Dims& first, std::initializer_list<std::int64_t> more) {
    Dims sizes = first;
    sizes.insert(sizes.end(), more);
    return sizes;
}

// Applies `multiply` to the rows of `input` as one matrix.
Tensor over_rows(const Tensor& input, const std::function<Tensor(const Tensor&)>& multiply) {
    if (input.rank() == 2) {
        return multiply(input);
    }
    const Dims batch = leading(input, 1);
    const Tensor rows = multiply(reshape(input, {product(batch), size(input, -1)}));
    return view(rows, followed_by(batch, {size(rows, 1)}));
}

// Sizes that do not broadcast are left for `expand` to refuse.
Dims broadcast(const Dims& one, const Dims& other) {
    const Dims& shorter = one.size() < other.size() ? one : other;
    Dims sizes = one.size() < other.size() ? other : one;
    std::transform(shorter.rbegin(), shorter.rend(), sizes.rbegin(), sizes.rbegin(),
                   [](std::int64_t a, std::int64_t b) { return a == 1 ? b : a; });
    return sizes;
}

Tensor as_stack(const Tensor& matrices, const Dims& batch) {
    const std::int64_t rows = size(matrices, -2);
    const std::int64_t columns = size(matrices, -1);
    const Tensor expanded = leading(matrices, 2) == batch
                                ? matrices
                                : expand(matrices, followed_by(batch, {rows, columns}));
    return batch.size() == 1 ? expanded : reshape(expanded, {product(batch), rows, columns});
}

bool has_dimensions(const Tensor& tensor) {
    return tensor.defined() && tensor.rank() > 0;
}

}  // namespace

Tensor matmul(const Tensor& self, const Tensor& other) {
    if (!has_dimensions(self) || !has_dimensions(other)) {
        Op("matmul")
            .read("self", self)
            .read("other", other)
            .refuse("each operand needs at least one dimension");
    }
    if (other.rank() == 1) {
        return squeeze(matmul(self, unsqueeze(other, 1)), -1);
    }
    if (other.rank() == 2) {
        return over_rows(self, [&](const Tensor& rows) { return mm(rows, other); });
    }
    if (self.rank() == 1) {
        return squeeze(matmul(unsqueeze(self, 0), other), -2);
    }
    const Dims batch = broadcast(leading(self, 2), leading(other, 2));
    const Tensor left = as_stack(self, batch);
    const Tensor products = bmm(left, as_stack(other, batch));
    return batch.size() == 1
               ? products
               : view(products, followed_by(batch, {size(self, -2), size(other, -1)}));
}

Tensor linear(const Tensor& input, const Tensor& weight, const Tensor& bias) {
    if (!has_dimensions(input)) {
        Op("linear")
            .read("input", input)
            .read("weight", weight)
            .refuse("the input needs at least one dimension");
    }
    return over_rows(input, [&](const Tensor& rows) {
        return bias.defined() ? addmm(bias, rows, t(weight)) : mm(rows, t(weight));
    });
}

}  // namespace traceglass
