#include "core/tensor/region.h"

#include <utility>

namespace traceglass {

Region::Region(const Window& window) {
    if (!window.is_addressable() || window.numel() == 0) {
        return;
    }
    const std::int64_t element = element_size(window.dtype);
    offset_ = window.offset * element;
    if (window.is_contiguous()) {
        run_ = window.numel() * element;
        return;
    }

    boost::container::small_vector<std::pair<std::int64_t, std::int64_t>, 5> axes;
    for (std::size_t dim = 0; dim < window.sizes.size(); ++dim) {
        if (window.sizes[dim] > 1) {
            axes.emplace_back(window.strides[dim] * element, window.sizes[dim]);
        }
    }
    std::ranges::sort(axes);

    run_ = element;
    for (const auto& [stride, count] : axes) {
        if (counts_.empty() && stride <= run_) {
            // The repeats touch or overlap, as after expand or unfold.
            run_ += (count - 1) * stride;
        } else if (!counts_.empty() && stride == counts_.back() * strides_.back()) {
            counts_.back() *= count;
        } else {
            counts_.push_back(count);
            strides_.push_back(stride);
        }
    }
}

ByteRange Region::hull() const {
    std::int64_t end = offset_ + run_;
    for (std::size_t axis = 0; axis < counts_.size(); ++axis) {
        end += (counts_[axis] - 1) * strides_[axis];
    }
    return {offset_, end};
}

std::int64_t Region::packed_size() const {
    std::int64_t size = run_;
    for (const std::int64_t count : counts_) {
        size *= count;
    }
    return size;
}

bool Region::surely_contains(const Region& other) const {
    return other.empty() || (is_one_run() ? hull().contains(other.hull()) : *this == other);
}

std::int64_t Region::run_begin(std::int64_t index) const {
    std::int64_t begin = offset_;
    for (std::size_t axis = 0; axis < counts_.size(); ++axis) {
        begin += (index % counts_[axis]) * strides_[axis];
        index /= counts_[axis];
    }
    return begin;
}

bool same_elements(const Window& a, const Window& b) {
    return a.dtype == b.dtype && a.numel() == b.numel() && a.conjugate == b.conjugate &&
           a.negative == b.negative && Region(a) == Region(b);
}

}  // namespace traceglass
