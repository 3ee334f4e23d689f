// The matrix product that linear layers, attention and convolution share.
#pragma once

#include "core/kernels/array/array.h"

namespace traceglass::kernels {

/// Strides count elements.
struct Matrix {
    std::byte* data;
    ScalarType dtype;
    Index rows;
    Index columns;
    Index row_stride;
    Index column_stride = 1;

    Matrix block(Index row, Index column, Index height, Index width) const;
    Matrix transposed() const;

    template <typename T>
    T* row(Index number) const {
        return reinterpret_cast<T*>(data) + number * row_stride;
    }
};

/// The first matrix in the last two dimensions of `array`.
Matrix matrix_of(const Array& array);

/// `pack(block, row, column)` fills `block`, whose rows are dense, with the part of the right
/// factor that starts there. A factor need not exist in memory as a whole.
using Packer = FunctionRef<void(const Matrix&, Index, Index)>;

/// `result = left × right`, or `+=`. The result, whose rows are dense, and `left` have one compute
/// type; `right` may be of a dtype that is computed in it.
void multiply(const Matrix& result, const Matrix& left, Packer right, bool accumulate);
void multiply(const Matrix& result, const Matrix& left, const Matrix& right, bool accumulate);

/// `left × right + start` in the compute type. Leading dimensions broadcast, and so does `start`.
Array matmul(const Array& left, const Array& right, const std::optional<Array>& start = {});

/// `input × weightᵀ + bias` in the compute type, for an input with any leading dimensions.
Array linear(const Array& input, const Array& weight, const std::optional<Array>& bias);

}  // namespace traceglass::kernels
