#include "core/kernels/operators/separable.h"

#include <algorithm>

#include "core/kernels/array/dtypes.h"
#include "core/kernels/array/shapes.h"

namespace traceglass::kernels {
namespace {

// Each position of `source` holds `inner` adjacent elements.
template <typename T>
void combine(T* __restrict target, const T* __restrict source, const std::vector<Tap>& taps,
             Index inner) {
    if (inner == 1) {
        double total = 0;
        for (const Tap& tap : taps) {
            total += tap.weight * source[tap.position];
        }
        *target = static_cast<T>(total);
        return;
    }
    std::fill_n(target, inner, 0);
    for (const Tap& tap : taps) {
        for (Index i = 0; i < inner; ++i) {
            target[i] += static_cast<T>(tap.weight) * source[tap.position * inner + i];
        }
    }
}

Array resample_dim(const Array& array, Index dim, const Taps& taps) {
    const Index inputs = array.sizes[dim];
    const Index outputs = std::ssize(taps);
    const Index inner = product(part(array.sizes, dim + 1, array.rank()));
    Array result = empty(array.dtype, replaced(array.sizes, dim, outputs));
    with_floating_type(array.dtype, [&]<typename T>(T) {
        parallel_for(product(part(array.sizes, 0, dim)), (inputs + outputs) * inner,
                     [&](Index outer) {
                         T* const targets = result.data<T>() + outer * outputs * inner;
                         const T* const source = array.data<T>() + outer * inputs * inner;
                         for (Index output = 0; output < outputs; ++output) {
                             combine(targets + output * inner, source, taps[output], inner);
                         }
                     });
    });
    return result;
}

}  // namespace

Array resample(const Array& array, const std::vector<Taps>& taps) {
    Array result = array.packed(compute_type(floating_type(array.dtype)));
    const Index count = std::ssize(taps);
    // The last dimension is the slowest to resample, so it goes when the array is smallest.
    const bool grows = std::ssize(taps.front()) > array.size(-count);
    for (Index turn = 0; turn < count; ++turn) {
        const Index i = grows ? count - 1 - turn : turn;
        result = resample_dim(result, array.rank() - count + i, taps[i]);
    }
    const bool batched = array.rank() == count + 2;
    return result.in_format(batched ? array.suggested_format() : MemoryFormat::Contiguous,
                            array.dtype);
}

Array resample_backward(const Array& gradient, const std::vector<Taps>& taps, const Dims& sizes) {
    Dims outputs = sizes;
    std::vector<Taps> transposed;
    for (std::size_t dim = sizes.size() - taps.size(); const Taps& forward : taps) {
        Taps& backward = transposed.emplace_back(sizes[dim]);
        outputs[dim++] = std::ssize(forward);
        for (Index output = 0; output < std::ssize(forward); ++output) {
            for (const Tap& tap : forward[output]) {
                backward[tap.position].push_back({output, tap.weight});
            }
        }
    }
    require_sizes(gradient, "grad_output", outputs);
    return resample(gradient, transposed);
}

}  // namespace traceglass::kernels
