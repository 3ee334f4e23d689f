// The names of an enum's members, for files and messages.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace traceglass {

/// Holds one name per enumerator, in their order.
template <typename Enum, std::size_t Count>
struct EnumNames {
    std::array<std::string_view, Count> names;

    constexpr std::string_view operator[](Enum member) const {
        return names[static_cast<std::size_t>(member)];
    }

    constexpr std::optional<Enum> parse(std::string_view name) const {
        for (std::size_t i = 0; i < Count; ++i) {
            if (names[i] == name) {
                return static_cast<Enum>(i);
            }
        }
        return std::nullopt;
    }
};

template <typename Enum, typename... Names>
constexpr EnumNames<Enum, sizeof...(Names)> enum_names(Names... names) {
    return {{names...}};
}

}  // namespace traceglass
