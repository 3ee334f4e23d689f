// Text from a trace, made safe to print on a terminal.
#pragma once

#include <string>
#include <string_view>

namespace traceglass {

/// `text` on one line, with its control characters spelled out: `\n`, `\x1b`.
std::string printable(std::string_view text);

}  // namespace traceglass
