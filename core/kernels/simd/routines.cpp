// Compiled once per instruction set. The linker keeps one copy of an inline function, from any of
// the builds, so everything here has internal linkage and nothing calls into a header.
#include "core/kernels/simd/routines.h"

#include <utility>

namespace traceglass::kernels::simd {
namespace {

#if defined(__AVX512F__)
constexpr int kLanes = 16;
#elif defined(__AVX2__)
constexpr int kLanes = 8;
#else
constexpr int kLanes = 4;
#endif

// A tile of the product fills three quarters of the registers: 32 with AVX-512, else 16.
constexpr int kTileRows = 6;
constexpr int kTileVectors = kLanes == 16 ? 4 : 2;
constexpr float kInfinity = __builtin_inff();

using Vector = float __attribute__((vector_size(kLanes * sizeof(float))));
using Integers = std::int32_t __attribute__((vector_size(kLanes * sizeof(float))));

Vector splat(float value) {
    return value - Vector{};
}

Vector load(const float* from) {
    Vector vector;
    __builtin_memcpy(&vector, from, sizeof vector);
    return vector;
}

void store(float* to, Vector vector) {
    __builtin_memcpy(to, &vector, sizeof vector);
}

// The first `count` lanes, which may be more than there are.
[[gnu::always_inline]] inline Vector load(const float* from, Index count, float padding = 0) {
    if (count >= kLanes) [[likely]] {
        return load(from);
    }
    float lanes[kLanes];
    store(lanes, splat(padding));
    __builtin_memcpy(lanes, from, count * sizeof(float));
    return load(lanes);
}

[[gnu::always_inline]] inline void store(float* to, Vector vector, Index count) {
    if (count >= kLanes) [[likely]] {
        store(to, vector);
    } else {
        float lanes[kLanes];
        store(lanes, vector);
        __builtin_memcpy(to, lanes, count * sizeof(float));
    }
}

// Lanes from the first or the second halves of two vectors, in turns.
template <int Half, int... Lanes>
Vector interleave(Vector first, Vector second, std::integer_sequence<int, Lanes...> /*lanes*/) {
    return __builtin_shufflevector(first, second,
                                   (Lanes / 2 + Half * kLanes / 2 + Lanes % 2 * kLanes)...);
}

template <int Half>
Vector interleave(Vector first, Vector second) {
    return interleave<Half>(first, second, std::make_integer_sequence<int, kLanes>());
}

template <typename Combine>
float fold(Vector vector, Combine combine) {
#pragma GCC unroll 4
    for (int width = kLanes; width > 1; width /= 2) {
        vector = combine(interleave<0>(vector, vector), interleave<1>(vector, vector));
    }
    return vector[0];
}

Vector larger(Vector first, Vector second) {
    return first > second ? first : second;
}

Vector magnitude(Vector x) {
    return reinterpret_cast<Vector>(reinterpret_cast<Integers>(x) & 0x7fffffff);
}

// Matrix products

template <int Rows, int Vectors>
void multiply_tile(const PanelProduct& product, Index row) {
    Vector sums[Rows][Vectors] = {};
    const float* left = product.left + row * product.left_row_stride;
    const float* panel = product.panel;
    for (Index step = 0; step < product.depth; ++step) {
        Vector right[Vectors];
#pragma GCC unroll 4
        for (int v = 0; v < Vectors; ++v) {
            right[v] = load(panel + v * kLanes);
        }
#pragma GCC unroll 6
        for (int r = 0; r < Rows; ++r) {
            const Vector factor = splat(left[r * product.left_row_stride]);
#pragma GCC unroll 4
            for (int v = 0; v < Vectors; ++v) {
                sums[r][v] += factor * right[v];
            }
        }
        left += product.left_column_stride;
        panel += product.panel_stride;
    }
    // Whole vectors go straight to the result. A last, partial one goes through memory, so that no
    // call keeps the sums out of registers.
    const Index whole = product.columns / kLanes;
    float* const result = product.result + row * product.result_stride;
    const Index stride = product.result_stride;
    const bool accumulate = product.accumulate;
    float rest[Rows][kLanes];
#pragma GCC unroll 6
    for (int r = 0; r < Rows; ++r) {
#pragma GCC unroll 4
        for (int v = 0; v < Vectors; ++v) {
            float* const target = result + r * stride + v * kLanes;
            if (v < Vectors - 1 || whole == Vectors) {
                store(target, accumulate ? load(target) + sums[r][v] : sums[r][v]);
            } else {
                store(rest[r], sums[r][v]);
            }
        }
    }
    for (int r = 0; r < Rows && whole < Vectors; ++r) {
        float* const target = result + r * stride + whole * kLanes;
        for (Index lane = 0; lane < product.columns % kLanes; ++lane) {
            target[lane] = accumulate ? target[lane] + rest[r][lane] : rest[r][lane];
        }
    }
}

template <int Vectors, int Rows = kTileRows>
void multiply_rows(const PanelProduct& product, Index row = 0) {
    for (; row + Rows <= product.rows; row += Rows) {
        multiply_tile<Rows, Vectors>(product, row);
    }
    if constexpr (Rows > 1) {
        multiply_rows<Vectors, Rows - 1>(product, row);
    }
}

template <int Vectors = kTileVectors>
void multiply(const PanelProduct& product) {
    if constexpr (Vectors > 1) {
        if (product.columns <= (Vectors - 1) * kLanes) {
            return multiply<Vectors - 1>(product);
        }
    }
    multiply_rows<Vectors>(product);
}

void transpose_tile(float* to, Index to_stride, const float* from, Index from_stride) {
    Vector rows[kLanes];
#pragma GCC unroll 16
    for (int r = 0; r < kLanes; ++r) {
        rows[r] = load(from + r * from_stride);
    }
#pragma GCC unroll 4
    for (int width = kLanes; width > 1; width /= 2) {
        Vector mixed[kLanes];
#pragma GCC unroll 8
        for (int r = 0; r < kLanes / 2; ++r) {
            mixed[2 * r] = interleave<0>(rows[r], rows[r + kLanes / 2]);
            mixed[2 * r + 1] = interleave<1>(rows[r], rows[r + kLanes / 2]);
        }
#pragma GCC unroll 16
        for (int r = 0; r < kLanes; ++r) {
            rows[r] = mixed[r];
        }
    }
#pragma GCC unroll 16
    for (int r = 0; r < kLanes; ++r) {
        store(to + r * to_stride, rows[r]);
    }
}

void transpose(float* to, Index to_stride, const float* from, Index from_stride, Index rows,
               Index columns) {
    if (rows < kLanes || columns < kLanes) {
        for (Index r = 0; r < rows; ++r) {
            for (Index c = 0; c < columns; ++c) {
                to[c * to_stride + r] = from[r * from_stride + c];
            }
        }
        return;
    }
    // The last tile in each direction overlaps the one before it.
    for (Index row = 0; row < rows; row += kLanes) {
        const Index r = row + kLanes <= rows ? row : rows - kLanes;
        for (Index column = 0; column < columns; column += kLanes) {
            const Index c = column + kLanes <= columns ? column : columns - kLanes;
            transpose_tile(to + c * to_stride + r, to_stride, from + r * from_stride + c,
                           from_stride);
        }
    }
}

template <int Vectors = 8>
void filter(float* result, const float* source, Index count, const float* weights,
            const Index* offsets, Index taps, float start) {
    Index done = 0;
    for (; done + (Vectors - 1) * kLanes < count; done += Vectors * kLanes) {
        Vector sums[Vectors] = {};
        for (Index tap = 0; tap < taps; ++tap) {
#pragma GCC unroll 8
            for (int v = 0; v < Vectors; ++v) {
                sums[v] += weights[tap] * load(source + offsets[tap] + done + v * kLanes);
            }
        }
#pragma GCC unroll 8
        for (int v = 0; v < Vectors; ++v) {
            store(result + done + v * kLanes, sums[v] + start);
        }
    }
    if constexpr (Vectors > 1) {
        filter<Vectors / 2>(result + done, source + done, count - done, weights, offsets, taps,
                            start);
    }
}

// Sums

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

// Functions of one element

template <typename... Rest>
[[gnu::always_inline]] inline Vector polynomial(Vector x, float constant, Rest... rest) {
    if constexpr (sizeof...(Rest) == 0) {
        return splat(constant);
    } else {
        return polynomial(x, rest...) * x + constant;
    }
}

Vector power_of_two(Integers exponent) {
    return reinterpret_cast<Vector>((exponent + 127) << 23);
}

// exp(x) = 2^n exp(r) with |r| <= ln(2) / 2, where the Taylor series is exact after eight terms.
[[gnu::always_inline]] inline Vector exp(Vector x) {
    constexpr float kRounder = 0x1.8p23F;
    constexpr float kLn2High = 0x1.62e4p-1F;
    constexpr float kLn2Low = 0x1.7f7d1cp-20F;
    // Masked scores vanish without the slow arithmetic of an underflow. NaN passes both tests.
    const Integers vanishes = x < -104.0F;
    x = vanishes ? Vector{} : x;
    x = x > 89.0F ? splat(89.0F) : x;
    const Vector n = (x * 0x1.715476p0F + kRounder) - kRounder;
    const Vector r = x - n * kLn2High - n * kLn2Low;
    const Vector series = polynomial(r, 1.0F, 1.0F, 1.0F / 2, 1.0F / 6, 1.0F / 24, 1.0F / 120,
                                     1.0F / 720, 1.0F / 5040);
    // In two factors, because 2^n alone may be out of range.
    const Integers exponent = __builtin_convertvector(n, Integers);
    const Integers half = exponent >> 1;
    return vanishes ? Vector{} : series * power_of_two(half) * power_of_two(exponent - half);
}

Vector sigmoid(Vector x) {
    return 1.0F / (1.0F + exp(-x));
}

Vector silu(Vector x) {
    return x / (1.0F + exp(-x));
}

Vector tanh(Vector x) {
    // Near 0 the formula cancels, and the Taylor series converges fast.
    const Vector series = x * polynomial(x * x, 1.0F, -1.0F / 3, 2.0F / 15, -17.0F / 315,
                                         62.0F / 2835, -1382.0F / 155925, 21844.0F / 6081075);
    const Vector far = 1.0F - 2.0F / (exp(2.0F * magnitude(x)) + 1.0F);
    return magnitude(x) < 0.4F ? series : (x < 0.0F ? -far : far);
}

Vector gelu(Vector x) {
    // The tail of the normal distribution, from Abramowitz and Stegun's 7.1.26 for erf.
    const Vector t = 1.0F / (1.0F + 0.3275911F * 0.70710678F * magnitude(x));
    const Vector tail =
        0.5F * t * exp(-0.5F * x * x) *
        polynomial(t, 0.254829592F, -0.284496736F, 1.421413741F, -1.453152027F, 1.061405429F);
    return x * (x < 0.0F ? tail : 1.0F - tail);
}

Vector gelu_tanh(Vector x) {
    constexpr float kTwiceRootOfTwoOverPi = 1.59576912F;
    return x * sigmoid(kTwiceRootOfTwoOverPi * (x + 0.044715F * x * x * x));
}

double shifted_exp(float* result, const float* values, Index count, float shift) {
    return total(count, [=](Index i, Index left) {
        const Vector terms = exp(load(values + i, left, -kInfinity) - shift);
        store(result + i, terms, left);
        return terms;
    });
}

template <Vector (*Function)(Vector)>
[[gnu::flatten]] void apply(void* output, const void* const* inputs, Index count) {
    auto* const result = static_cast<float*>(output);
    const auto* const values = static_cast<const float*>(inputs[0]);
    for (Index i = 0; i < count; i += kLanes) {
        store(result + i, Function(load(values + i, count - i)), count - i);
    }
}

}  // namespace

constinit const Routines TRACEGLASS_ROUTINES{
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
    .exp = apply<exp>,
    .tanh = apply<tanh>,
    .sigmoid = apply<sigmoid>,
    .silu = apply<silu>,
    .gelu = apply<gelu>,
    .gelu_tanh = apply<gelu_tanh>,
};

}  // namespace traceglass::kernels::simd
