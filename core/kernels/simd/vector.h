// The vectors of one instruction set. The linker keeps a single copy of each inline function, so
// each build of this folder has a namespace of its own, and calls no function of another header.
#pragma once

#include <utility>

#include "core/kernels/simd/routines.h"

namespace traceglass::kernels::simd::TRACEGLASS_BUILD {

#if defined(__AVX512F__)
inline constexpr int kLanes = 16;
#elif defined(__AVX2__)
inline constexpr int kLanes = 8;
#else
inline constexpr int kLanes = 4;
#endif

inline constexpr float kInfinity = __builtin_inff();

using Vector = float __attribute__((vector_size(kLanes * sizeof(float))));
using Integers = std::int32_t __attribute__((vector_size(kLanes * sizeof(float))));

inline Vector splat(float value) {
    return value - Vector{};
}

inline Vector load(const float* from) {
    Vector vector;
    __builtin_memcpy(&vector, from, sizeof vector);
    return vector;
}

inline void store(float* to, Vector vector) {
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

inline Vector larger(Vector first, Vector second) {
    return first > second ? first : second;
}

inline Vector magnitude(Vector x) {
    return reinterpret_cast<Vector>(reinterpret_cast<Integers>(x) & 0x7fffffff);
}

}  // namespace traceglass::kernels::simd::TRACEGLASS_BUILD
