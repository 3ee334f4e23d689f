#include "core/kernels/array/iterator.h"

#include <algorithm>

#include "core/kernels/array/shapes.h"
#include "core/kernels/simd/routines.h"

namespace traceglass::kernels {
namespace {

struct Loop {
    Index size;
    std::array<Index, kMostLoopArrays> strides;  // In bytes.
};

// Nested loops, the innermost first. Each has at least two turns and their product fits an Index,
// which bounds their number.
class Nest {
public:
    Nest(ArrayRefs arrays, Order order) : arrays_(arrays) {
        const Array& lead = *arrays.front();
        for (Index from_end = 1; from_end <= lead.rank(); ++from_end) {
            if (const Index size = lead.sizes[lead.rank() - from_end]; size > 1) {
                add(size, from_end, order);
            }
        }
        merge();
    }

    void run(Index begin, Index end, FunctionRef<void(const Run&, Index)> visit) const {
        std::array<Index, kMostLoops> position;
        Run run;
        for (std::size_t i = 0; i < arrays_.size(); ++i) {
            run[i] = {arrays_[i]->bytes(), arrays_[i]->dtype, loops_[0].strides[i]};
        }
        const auto move = [&](std::size_t level, Index steps) {
            position[level] += steps;
            for (std::size_t i = 0; i < arrays_.size(); ++i) {
                run[i].data += steps * loops_[level].strides[i];
            }
        };
        std::fill_n(position.begin(), depth_, 0);
        for (Index level = 0, rest = begin; rest > 0; rest /= loops_[level++].size) {
            move(level, rest % loops_[level].size);
        }
        while (true) {
            const Index length = std::min(loops_[0].size - position[0], end - begin);
            visit(run, length);
            begin += length;
            if (begin == end) {
                return;
            }
            std::size_t level = 0;
            do {
                move(level, -position[level]);
                ++level;
            } while (position[level] + 1 == loops_[level].size);
            move(level, 1);
        }
    }

private:
    static constexpr std::size_t kMostLoops = 63;

    void add(Index size, Index from_end, Order order) {
        Loop loop{.size = size};
        for (std::size_t i = 0; i < arrays_.size(); ++i) {
            const Array& array = *arrays_[i];
            const Index dim = array.rank() - from_end;
            if (dim >= 0 && array.sizes[dim] != 1) {
                loop.strides[i] = array.strides[dim] * element_size(array.dtype);
            }
        }
        std::size_t place = depth_++;
        for (; order == Order::Any && place > 0 && loops_[place - 1].strides[0] > loop.strides[0];
             --place) {
            loops_[place] = loops_[place - 1];
        }
        loops_[place] = loop;
    }

    // Joins neighbours that all arrays cross at an even pace.
    void merge() {
        if (depth_ == 0) {
            loops_[depth_++] = {.size = 1};
        }
        std::size_t last = 0;
        for (std::size_t level = 1; level < depth_; ++level) {
            bool even = true;
            for (std::size_t i = 0; i < arrays_.size(); ++i) {
                even &= loops_[level].strides[i] == loops_[last].strides[i] * loops_[last].size;
            }
            if (even) {
                loops_[last].size *= loops_[level].size;
            } else {
                loops_[++last] = loops_[level];
            }
        }
        depth_ = last + 1;
    }

    ArrayRefs arrays_;
    std::array<Loop, kMostLoops> loops_;
    std::size_t depth_ = 0;
};

// A dimension along which elements are adjacent, and that is long enough to fill vectors; or -1.
Index dense_dim(const Array& array) {
    constexpr Index kShortest = 8;
    for (Index dim = 0; dim < array.rank(); ++dim) {
        if (array.strides[dim] == 1 && array.sizes[dim] >= kShortest) {
            return dim;
        }
    }
    return -1;
}

// Copies a tile at a time where a copy by runs would touch one element of each cache line.
bool assign_transposed(const Array& destination, const Array& source) {
    if (destination.dtype != ScalarType::Float || source.dtype != ScalarType::Float ||
        destination.sizes != source.sizes) {
        return false;
    }
    const Index rows = dense_dim(destination);
    const Index columns = dense_dim(source);
    if (rows < 0 || columns < 0 || rows == columns || destination.numel() == 0) {
        return false;
    }
    const Array to = destination.narrow(rows, 0, 1).narrow(columns, 0, 1);
    const Array from = source.narrow(rows, 0, 1).narrow(columns, 0, 1);
    const auto transpose_planes = [&](const Run& run, Index length) {
        for (Index i = 0; i < length; ++i) {
            simd::routines().transpose(&at<float>(run[0], i), destination.strides[columns],
                                       &at<float>(run[1], i), source.strides[rows],
                                       source.sizes[rows], source.sizes[columns]);
        }
    };
    for_each_run(std::array{&to, &from}, transpose_planes, Order::Any,
                 source.sizes[rows] * source.sizes[columns]);
    return true;
}

}  // namespace

void for_each_run(ArrayRefs arrays, FunctionRef<void(const Run&, Index)> visit, Order order,
                  Index cost) {
    const Index count = arrays.front()->numel();
    if (count == 0) {
        return;
    }
    cost = order == Order::Any ? cost : 0;
    // Most loops are one run, and for a small one building the nest would take longer than the
    // work.
    const auto is_flat = [&](const Array* array) {
        return array->rank() == 0 || (array->numel() == count && array->is_contiguous());
    };
    if (std::ranges::all_of(arrays, is_flat)) {
        parallel_ranges(count, cost, [&](Index begin, Index end) {
            Run run;
            for (std::size_t i = 0; i < arrays.size(); ++i) {
                const Index stride = arrays[i]->rank() == 0 ? 0 : element_size(arrays[i]->dtype);
                run[i] = {arrays[i]->bytes() + begin * stride, arrays[i]->dtype, stride};
            }
            visit(run, end - begin);
        });
        return;
    }
    const Nest nest(arrays, order);
    parallel_ranges(count, cost, [&](Index begin, Index end) { nest.run(begin, end, visit); });
}

void assign(const Array& destination, const Array& source) {
    if (source.rank() > 0 && source.sizes != destination.sizes &&
        broadcast(destination.sizes, source.sizes) != destination.sizes) {
        throw Error("the sizes {} do not broadcast to {}", list_text(source.sizes),
                    list_text(destination.sizes));
    }
    if (overlaps_partly(destination, source)) {
        assign(destination, source.clone());
    } else if (!assign_transposed(destination, source)) {
        for_each_run(std::array{&destination, &source},
                     [](const Run& run, Index length) { convert(run[0], run[1], length); });
    }
}

}  // namespace traceglass::kernels
