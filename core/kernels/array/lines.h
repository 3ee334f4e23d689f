// Operators that work along some dimensions see their operand as rows of adjacent elements.
#pragma once

#include "core/kernels/array/dtypes.h"

namespace traceglass::kernels {

class Lines {
public:
    /// Each line holds the elements that differ only in `dims`, in the compute type of `dtype`
    /// after conversion to `dtype`.
    Lines(const Array& array, const Dims& dims, ScalarType dtype);
    Lines(const Array& array, Index dim) : Lines(array, {dim}, array.dtype) {}

    Index count() const { return count_; }
    Index length() const { return length_; }
    ScalarType dtype() const { return elements_.dtype; }

    template <typename T>
    const T* line(Index number) const {
        return elements_.data<T>() + number * length_;
    }

    /// Calls `body(number)` for each line, in parallel.
    void for_each(FunctionRef<void(Index)> body, Index cost = 1) const;

    /// Room for `length` results per line.
    Array make(ScalarType dtype, Index length) const;

    /// Gives what `make` returned the shape of the operand, if the lines run along one dimension.
    Array restore(const Array& made, ScalarType dtype) const;

    /// Gives one result per line the shape of a reduction.
    Array reduced(const Array& made, ScalarType dtype, bool keepdim) const;

private:
    Dims axes_;
    Dims sizes_;
    Dims other_sizes_;
    Array elements_;
    Index count_ = 1;
    Index length_ = 1;
};

}  // namespace traceglass::kernels
