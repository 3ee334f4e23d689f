// The one exception type, whose message is written for the user.
#pragma once

#include <stdexcept>
#include <utility>

#include <fmt/core.h>

namespace traceglass {

/// Something could not be done. `what()` names the cause, and is shown as it is.
class Error : public std::runtime_error {
public:
    template <typename... Args>
    explicit Error(fmt::format_string<Args...> text, Args&&... args)
        : std::runtime_error(fmt::vformat(text, fmt::make_format_args(args...))) {}
};

}  // namespace traceglass
