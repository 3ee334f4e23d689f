#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <tuple>

#include <Eigen/Core>
#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "core/kernels/array/dtypes.h"
#include "core/kernels/simd/routines.h"

namespace traceglass::kernels {
namespace {

// A recorded Bool may hold any byte, which a C++ bool must not.
enum class Truth : std::uint8_t {};

// The upper half of a float. Eigen's type for it has branches, which keep loops from vectorizing.
class BFloat16 {
public:
    explicit BFloat16(float value) {
        const auto bits = std::bit_cast<std::uint32_t>(value);
        const std::uint32_t to_nearest_even = bits + 0x7fff + (bits >> 16 & 1);
        bits_ = (std::isnan(value) ? 0x7fc00000 : to_nearest_even) >> 16;
    }

    explicit operator float() const { return std::bit_cast<float>(std::uint32_t{bits_} << 16); }

private:
    std::uint16_t bits_;
};

// In the order of ScalarType.
using Stored = std::tuple<float, double, Eigen::half, BFloat16, std::int64_t, std::int32_t,
                          std::int16_t, std::int8_t, std::uint8_t, Truth>;
constexpr std::size_t kTypeCount = std::tuple_size_v<Stored>;

template <typename To, typename From>
To cast(From value) {
    if constexpr (std::is_same_v<To, From>) {
        return value;
    } else if constexpr (std::is_same_v<From, Truth>) {
        return cast<To>(static_cast<std::uint8_t>(value != Truth{}));
    } else if constexpr (std::is_class_v<From>) {
        return cast<To>(static_cast<float>(value));
    } else if constexpr (std::is_class_v<To>) {
        return To(static_cast<float>(value));
    } else if constexpr (std::is_same_v<To, Truth>) {
        return static_cast<Truth>(value != 0);
    } else if constexpr (std::is_same_v<To, std::uint8_t>) {
        return static_cast<To>(static_cast<std::int64_t>(value));
    } else {
        return static_cast<To>(value);  // NOLINT(bugprone-signed-char-misuse): Char is a number.
    }
}

template <typename To, typename From>
[[gnu::always_inline]] inline void convert_dense(To* target, const From* source, Index count) {
#pragma GCC ivdep
    for (Index i = 0; i < count; ++i) {
        target[i] = cast<To>(source[i]);
    }
}

template <typename To, typename From>
TRACEGLASS_AVX2 void convert_with_avx2(To* target, const From* source, Index count) {
    Index done = 0;
#ifdef __x86_64__
    if constexpr (std::is_same_v<To, float> && std::is_same_v<From, Eigen::half>) {
        for (; done + 8 <= count; done += 8) {
            _mm256_storeu_ps(
                target + done,
                _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(source + done))));
        }
    } else if constexpr (std::is_same_v<To, Eigen::half> && std::is_same_v<From, float>) {
        for (; done + 8 <= count; done += 8) {
            _mm_storeu_si128(
                reinterpret_cast<__m128i*>(target + done),
                _mm256_cvtps_ph(_mm256_loadu_ps(source + done), _MM_FROUND_TO_NEAREST_INT));
        }
    }
#endif
    convert_dense(target + done, source + done, count - done);
}

// The conversions that loops make on every block: to and from the compute types.
template <typename T>
constexpr bool kIsComputed = std::is_same_v<T, float> || std::is_same_v<T, Index>;

template <typename To, typename From>
void convert_as(const Strided& to, const Strided& from, Index count) {
    auto* target = reinterpret_cast<To*>(to.data);
    const auto* source = reinterpret_cast<const From*>(from.data);
    const Index target_step = to.stride / Index{sizeof(To)};
    const Index source_step = from.stride / Index{sizeof(From)};
    if (target_step == 1 && source_step == 0) {
        std::fill_n(target, count, cast<To>(*source));
    } else if (target_step != 1 || source_step != 1) {
        for (Index i = 0; i < count; ++i) {
            target[i * target_step] = cast<To>(source[i * source_step]);
        }
    } else if constexpr (std::is_same_v<To, From>) {
        std::memmove(to.data, from.data, count * sizeof(To));
    } else {
        if constexpr (kIsComputed<To> || kIsComputed<From>) {
            if (simd::has_avx2()) {
                return convert_with_avx2(target, source, count);
            }
        }
        convert_dense(target, source, count);
    }
}

template <std::size_t... Pairs>
constexpr auto converters(std::index_sequence<Pairs...> /*pairs*/) {
    return std::array{&convert_as<std::tuple_element_t<Pairs / kTypeCount, Stored>,
                                  std::tuple_element_t<Pairs % kTypeCount, Stored>>...};
}

constexpr auto kConverters = converters(std::make_index_sequence<kTypeCount * kTypeCount>());

}  // namespace

void convert(const Strided& to, const Strided& from, Index count) {
    const auto row = static_cast<std::size_t>(to.dtype);
    kConverters[row * kTypeCount + static_cast<std::size_t>(from.dtype)](to, from, count);
}

}  // namespace traceglass::kernels
