// Compiled once for each instruction set.
#include "core/kernels/simd/routines.h"

#include "core/kernels/simd/functions.h"
#include "core/kernels/simd/products.h"

namespace traceglass::kernels::simd::TRACEGLASS_BUILD {
namespace {

// Adds `term(position, remaining)` over all vectors. Short stretches are summed in Float and their
// totals in Double, so the error does not grow with the length.
template <typename Term>
double total(Index count, Term term) {
    constexpr Index kStretch = 32 * kLanes;
    double result = 0;
    for (Index start = 0; start < count; start += kStretch) {
        const Index end = start + kStretch < count ? start + kStretch : count;
        Vector even{};
        Vector odd{};
        Index i = start;
        for (; i + 2 * kLanes <= end; i += 2 * kLanes) {
            even += term(i, kLanes);
            odd += term(i + kLanes, kLanes);
        }
        for (; i < end; i += kLanes) {
            even += term(i, end - i);
        }
        result += fold(even + odd, [](Vector a, Vector b) { return a + b; });
    }
    return result;
}

float dot(const float* first, const float* second, Index count) {
    return static_cast<float>(total(count, [=](Index i, Index left) {
        return load(first + i, left) * load(second + i, left);
    }));
}

double sum(const float* values, Index count) {
    return total(count, [=](Index i, Index left) { return load(values + i, left); });
}

double squared_deviation(const float* values, Index count, float mean) {
    return total(count, [=](Index i, Index left) {
        const Vector deviation = load(values + i, left, mean) - mean;
        return deviation * deviation;
    });
}

float maximum(const float* values, Index count) {
    Vector result = splat(-kInfinity);
    for (Index i = 0; i < count; i += kLanes) {
        result = larger(load(values + i, count - i, -kInfinity), result);
    }
    return fold(result, larger);
}

void normalize(float* result, const float* values, Index count, float shift, float scale,
               const float* weights, const float* biases) {
    for (Index i = 0; i < count; i += kLanes) {
        Vector x = (load(values + i, count - i) - shift) * scale;
        if (weights != nullptr) {
            x *= load(weights + i, count - i);
        }
        if (biases != nullptr) {
            x += load(biases + i, count - i);
        }
        store(result + i, x, count - i);
    }
}

double shifted_exp(float* result, const float* values, Index count, float shift) {
    return total(count, [=](Index i, Index left) {
        const Vector terms = exp(load(values + i, left, -kInfinity) - shift);
        store(result + i, terms, left);
        return terms;
    });
}

}  // namespace

extern constinit const Routines kRoutines{
    .lanes = kLanes,
    .panel_width = kLanes * kTileVectors,
    .multiply = multiply<>,
    .dot = dot,
    .transpose = transpose,
    .filter = filter<>,
    .sum = sum,
    .squared_deviation = squared_deviation,
    .maximum = maximum,
    .shifted_exp = shifted_exp,
    .normalize = normalize,
    .exp = apply<exp, 0>,
    .log = apply<log, 0>,
    .sin = apply<shifted_sine<0>, 0>,
    .cos = apply<shifted_sine<1>, 0>,
    .erf = apply<erf, 0>,
    .tanh = apply<tanh, 0>,
    .sigmoid = apply<sigmoid, 0>,
    .silu = apply<silu, 0>,
    .mish = apply<mish, 0>,
    .gelu = apply<gelu, 0>,
    .gelu_tanh = apply<gelu_tanh, 0>,
    .elu = apply<elu, 0, 1, 2, 3>,
    .softplus = apply<softplus, 0, 1, 2>,
    .gelu_backward = apply<gelu_backward, 0, 1>,
    .silu_backward = apply<silu_backward, 0, 1>,
};

}  // namespace traceglass::kernels::simd::TRACEGLASS_BUILD
