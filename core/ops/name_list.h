// Sets of names, written as one string with a space between them.
#pragma once

#include <algorithm>
#include <string_view>

namespace traceglass {

/// Calls `visit(std::string_view)` for each part of `text` between separators.
template <typename Visit>
void for_each_name(std::string_view text, Visit&& visit, char separator = ' ') {
    for (std::size_t start = 0; start < text.size();) {
        const std::size_t end = std::min(text.find(separator, start), text.size());
        visit(text.substr(start, end - start));
        start = end + 1;
    }
}

inline bool has_name(std::string_view names, std::string_view name) {
    bool found = false;
    for_each_name(names, [&](std::string_view each) { found = found || each == name; });
    return found;
}

/// `add` for both `aten::add` and `aten::add_`; empty for an operator that is not ATen's.
inline std::string_view functional_name(std::string_view op) {
    constexpr std::string_view kNamespace = "aten::";
    if (!op.starts_with(kNamespace)) {
        return {};
    }
    return op.substr(kNamespace.size(),
                     op.size() - kNamespace.size() - (op.ends_with('_') ? 1 : 0));
}

}  // namespace traceglass
