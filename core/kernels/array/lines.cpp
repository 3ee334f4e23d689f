#include "core/kernels/array/lines.h"

#include <algorithm>

#include "core/kernels/array/shapes.h"

namespace traceglass::kernels {

Lines::Lines(const Array& array, const Dims& dims, ScalarType dtype)
    : axes_(sorted_axes(array, dims)), sizes_(array.sizes), elements_(array) {
    Dims others;
    for (Index dim = 0; dim < array.rank(); ++dim) {
        if (std::ranges::binary_search(axes_, dim)) {
            length_ *= sizes_[dim];
        } else {
            others.push_back(dim);
            other_sizes_.push_back(sizes_[dim]);
            count_ *= sizes_[dim];
        }
    }
    if (!axes_.empty() && axes_.front() != std::ssize(others)) {
        elements_ = array.permute(joined(others, axes_));
    }
    if (elements_.dtype != dtype || dtype != compute_type(dtype) || !elements_.is_contiguous()) {
        elements_ = elements_.packed(dtype).packed(compute_type(dtype));
    }
}

void Lines::for_each(FunctionRef<void(Index)> body, Index cost) const {
    parallel_for(count_, cost * (length_ + 1), body);
}

Array Lines::make(ScalarType dtype, Index length) const {
    return empty(dtype, joined(other_sizes_, {length}));
}

Array Lines::restore(const Array& made, ScalarType dtype) const {
    if (axes_.empty()) {
        return (made.numel() == 1 ? made.reshape({}) : made).to(dtype);
    }
    return made.move_dim(-1, axes_.front()).packed(dtype);
}

Array Lines::reduced(const Array& made, ScalarType dtype, bool keepdim) const {
    Dims kept = sizes_;
    for (const Index axis : axes_) {
        kept[axis] = 1;
    }
    return made.with(Window::contiguous(made.dtype, keepdim ? kept : other_sizes_)).to(dtype);
}

}  // namespace traceglass::kernels
