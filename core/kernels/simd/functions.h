// Functions of elements, to within a few units in the last place of a float.
#pragma once

#include "core/kernels/simd/vector.h"

namespace traceglass::kernels::simd::TRACEGLASS_BUILD {

// ln(2) in two parts, of which the first can be multiplied by an exponent without rounding.
inline constexpr float kLn2High = 0x1.62e4p-1F;
inline constexpr float kLn2Low = 0x1.7f7d1cp-20F;

template <typename... Rest>
[[gnu::always_inline]] inline Vector polynomial(Vector x, float constant, Rest... rest) {
    if constexpr (sizeof...(Rest) == 0) {
        return splat(constant);
    } else {
        return polynomial(x, rest...) * x + constant;
    }
}

// For magnitudes below 2^22: the sum has no bits left for a fraction.
inline Vector round(Vector x) {
    return (x + 0x1.8p23F) - 0x1.8p23F;
}

inline Vector power_of_two(Integers exponent) {
    return reinterpret_cast<Vector>((exponent + 127) << 23);
}

// exp(x) = 2^n exp(r) with |r| <= ln(2) / 2, where the Taylor series is exact after eight terms.
[[gnu::always_inline]] inline Vector exp(Vector x) {
    // Masked scores vanish without the slow arithmetic of an underflow. NaN passes both tests.
    const Integers vanishes = x < -104.0F;
    x = vanishes ? Vector{} : x;
    x = x > 89.0F ? splat(89.0F) : x;
    const Vector n = round(x * 0x1.715476p0F);
    const Vector r = x - n * kLn2High - n * kLn2Low;
    const Vector series = polynomial(r, 1.0F, 1.0F, 1.0F / 2, 1.0F / 6, 1.0F / 24, 1.0F / 120,
                                     1.0F / 720, 1.0F / 5040);
    // In two factors, because 2^n alone may be out of range.
    const Integers exponent = __builtin_convertvector(n, Integers);
    const Integers half = exponent >> 1;
    return vanishes ? Vector{} : series * power_of_two(half) * power_of_two(exponent - half);
}

inline Vector sigmoid(Vector x) {
    return 1.0F / (1.0F + exp(-x));
}

inline Vector silu(Vector x) {
    return x / (1.0F + exp(-x));
}

inline Vector tanh(Vector x) {
    // Near 0 the formula cancels, and the Taylor series converges fast.
    const Vector series = x * polynomial(x * x, 1.0F, -1.0F / 3, 2.0F / 15, -17.0F / 315,
                                         62.0F / 2835, -1382.0F / 155925, 21844.0F / 6081075);
    const Vector far = 1.0F - 2.0F / (exp(2.0F * magnitude(x)) + 1.0F);
    return magnitude(x) < 0.4F ? series : (x < 0.0F ? -far : far);
}

// Taylor's series near 0, where subtracting would cancel.
inline Vector expm1(Vector x) {
    const Vector series =
        x * polynomial(x, 1.0F, 1.0F / 2, 1.0F / 6, 1.0F / 24, 1.0F / 120, 1.0F / 720, 1.0F / 5040);
    return magnitude(x) < 0.35F ? series : exp(x) - 1.0F;
}

// log(1 + x) = 2 atanh(x / (2 + x)), for x from -0.3 to 1.
inline Vector log1p_of_small(Vector x) {
    const Vector s = x / (2.0F + x);
    return s * polynomial(s * s, 2.0F, 2.0F / 3, 2.0F / 5, 2.0F / 7, 2.0F / 9, 2.0F / 11, 2.0F / 13,
                          2.0F / 15);
}

inline Vector log(Vector x) {
    constexpr std::int32_t kRootOfHalf = 0x3f3504f3;
    const Integers subnormal = x < 0x1p-126F;
    const auto bits = reinterpret_cast<Integers>(subnormal ? x * 0x1p24F : x) & 0x7fffffff;
    const Integers exponent = (bits - kRootOfHalf) >> 23;
    const auto fraction = reinterpret_cast<Vector>(bits - (exponent << 23));
    const Vector n = __builtin_convertvector(exponent - (subnormal & 24), Vector);
    const Vector result = n * kLn2High + (n * kLn2Low + log1p_of_small(fraction - 1.0F));
    const Vector unusual =
        x == 0.0F ? splat(-kInfinity) : (x < 0.0F ? splat(__builtin_nanf("")) : x);
    return x > 0.0F && x < kInfinity ? result : unusual;
}

// The sine of x + `QuarterTurns` π/2. The argument is reduced in double precision, with π in two
// parts of which the first can be multiplied without rounding.
template <int QuarterTurns>
Vector shifted_sine(Vector x) {
    using Doubles = double __attribute__((vector_size(kLanes * sizeof(double))));
    constexpr float kPhase = 0.5F * QuarterTurns;
    constexpr float kLargest = 0x1p18F;
    const Vector half_turns = round(x * 0.318309886F + kPhase);
    const Doubles n = __builtin_convertvector(half_turns - kPhase, Doubles);
    const Vector r = __builtin_convertvector(
        __builtin_convertvector(x, Doubles) - n * 0x1.921fb544p1 - n * 0x1.0b4611a626331p-33,
        Vector);
    const Vector series = r * polynomial(r * r, 1.0F, -1.0F / 6, 1.0F / 120, -1.0F / 5040,
                                         1.0F / 362880, -1.0F / 39916800, 1 / 6227020800.0F);
    Vector result = (__builtin_convertvector(half_turns, Integers) & 1) != 0 ? -series : series;
    // The series can round to just above 1.
    result = result > 1.0F ? splat(1) : (result < -1.0F ? splat(-1) : result);
    if (fold(larger(magnitude(x), Vector{}), larger) > kLargest) [[unlikely]] {
        for (int lane = 0; lane < kLanes; ++lane) {
            if (__builtin_fabsf(x[lane]) > kLargest) {
                result[lane] =
                    QuarterTurns == 0 ? __builtin_sinf(x[lane]) : __builtin_cosf(x[lane]);
            }
        }
    }
    return result;
}

// erfc(|x|), by formula 7.1.26 of Abramowitz and Stegun.
inline Vector error_tail(Vector x) {
    const Vector t = 1.0F / (1.0F + 0.3275911F * magnitude(x));
    return t * exp(-x * x) *
           polynomial(t, 0.254829592F, -0.284496736F, 1.421413741F, -1.453152027F, 1.061405429F);
}

inline Vector erf(Vector x) {
    constexpr float kTwoOverRootOfPi = 1.12837917F;
    const Vector series = kTwoOverRootOfPi * x *
                          polynomial(x * x, 1.0F, -1.0F / 3, 1.0F / 10, -1.0F / 42, 1.0F / 216,
                                     -1.0F / 1320, 1.0F / 9360, -1.0F / 75600);
    const Vector far = 1.0F - error_tail(x);
    return magnitude(x) < 0.75F ? series : (x < 0.0F ? -far : far);
}

inline Vector normal_distribution(Vector x) {
    const Vector tail = 0.5F * error_tail(0.70710678F * x);
    return x < 0.0F ? tail : 1.0F - tail;
}

inline Vector gelu(Vector x) {
    return x * normal_distribution(x);
}

inline Vector gelu_backward(Vector gradient, Vector x) {
    constexpr float kPeakDensity = 0.39894228F;
    return gradient * (normal_distribution(x) + x * kPeakDensity * exp(-0.5F * x * x));
}

inline Vector gelu_tanh(Vector x) {
    constexpr float kTwiceRootOfTwoOverPi = 1.59576912F;
    return x * sigmoid(kTwiceRootOfTwoOverPi * (x + 0.044715F * x * x * x));
}

inline Vector silu_backward(Vector gradient, Vector x) {
    const Vector gate = sigmoid(x);
    return gradient * gate * (1.0F + x * (1.0F - gate));
}

inline Vector elu(Vector x, Vector alpha, Vector scale, Vector rate) {
    return x > 0.0F ? x * scale : expm1(x * rate) * alpha * scale;
}

inline Vector softplus(Vector x, Vector beta, Vector limit) {
    const Vector z = x * beta;
    return z > limit ? x : (larger(z, Vector{}) + log1p_of_small(exp(-magnitude(z)))) / beta;
}

inline Vector mish(Vector x) {
    return x * tanh(softplus(x, splat(1), splat(kInfinity)));
}

template <auto Function, int... Inputs>
[[gnu::flatten]] void apply(void* output, const void* const* inputs, Index count) {
    auto* const result = static_cast<float*>(output);
    const float* const blocks[] = {static_cast<const float*>(inputs[Inputs])...};
    for (Index i = 0; i < count; i += kLanes) {
        store(result + i, Function(load(blocks[Inputs] + i, count - i)...), count - i);
    }
}

}  // namespace traceglass::kernels::simd::TRACEGLASS_BUILD
