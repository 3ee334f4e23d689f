#include <algorithm>
#include <array>
#include <cstring>
#include <tuple>

#include <Eigen/Core>

#include "core/kernels/array/dtypes.h"

namespace traceglass::kernels {
namespace {

// A recorded Bool may hold any byte, which a C++ bool must not.
enum class Truth : std::uint8_t {};

// In the order of ScalarType.
using Stored = std::tuple<float, double, Eigen::half, Eigen::bfloat16, std::int64_t, std::int32_t,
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
#pragma GCC ivdep
        for (Index i = 0; i < count; ++i) {
            target[i] = cast<To>(source[i]);
        }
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
