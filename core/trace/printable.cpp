#include "core/trace/printable.h"

#include <fmt/core.h>

namespace traceglass {

std::string printable(std::string_view text) {
    std::string safe;
    safe.reserve(text.size());
    for (std::size_t i = 0; i < text.size(); ++i) {
        const auto byte = static_cast<unsigned char>(text[i]);
        const auto next = static_cast<unsigned char>(i + 1 < text.size() ? text[i + 1] : 0);
        if (byte == '\n') {
            safe += "\\n";
        } else if ((byte < 0x20 && byte != '\t') || byte == 0x7f) {
            safe += fmt::format("\\x{:02x}", byte);
        } else if (byte == 0xc2 && next >= 0x80 && next < 0xa0) {
            // U+0080 to U+009F, which terminals also obey.
            safe += fmt::format("\\x{:02x}", next);
            ++i;
        } else {
            safe += text[i];
        }
    }
    return safe;
}

}  // namespace traceglass
