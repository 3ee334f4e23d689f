// Finding the tensors in what a function returns, each with its path.
#pragma once

#include <concepts>
#include <cstddef>
#include <ranges>
#include <string>
#include <tuple>
#include <type_traits>

#include <fmt/core.h>

#include "core/tensor/tensor.h"

namespace traceglass::engine {

template <typename T>
concept TupleLike = requires { std::tuple_size<T>::value; };

template <typename T>
concept StringMap = std::convertible_to<typename T::key_type, std::string>;

/// Calls `visit(tensor, path)` for each tensor in nested tuples, ranges and maps: `out[1]`,
/// `out['a'][0]`. Numbers and strings are passed over, but keep their place in the count.
template <typename Result, typename Visit>
void for_each_tensor(const Result& result, const std::string& path, const Visit& visit) {
    [[maybe_unused]] auto visit_next = [&, place = 0](const auto& member) mutable {
        for_each_tensor(member, fmt::format("{}[{}]", path, place++), visit);
    };
    if constexpr (std::same_as<Result, Tensor>) {
        visit(result, path);
    } else if constexpr (StringMap<Result>) {
        for (const auto& [key, member] : result) {
            for_each_tensor(member, fmt::format("{}['{}']", path, key), visit);
        }
    } else if constexpr (TupleLike<Result>) {
        std::apply([&](const auto&... members) { (visit_next(members), ...); }, result);
    } else if constexpr (std::ranges::range<Result>) {
        for (const auto& member : result) {
            visit_next(member);
        }
    } else {
        static_assert(std::is_arithmetic_v<Result>,
                      "a result is a tensor or a number, or a tuple, range or map of results");
    }
}

}  // namespace traceglass::engine
