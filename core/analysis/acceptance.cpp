#include "core/analysis/acceptance.h"

#include <charconv>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/tensor/error.h"

namespace traceglass {

Acceptance::Acceptance(std::string_view text) {
    const std::string_view name = text.substr(0, text.find(':'));
    const auto kind = kFindingKindNames.parse(name);
    if (!kind) {
        throw Error("cannot ignore '{}': the kinds of finding are {}", name,
                    fmt::join(kFindingKindNames.names, ", "));
    }
    kind_ = *kind;
    std::string_view place = text.substr(std::min(name.size() + 1, text.size()));
    const std::size_t colon = place.rfind(':');
    const char* end = place.data() + place.size();
    if (colon != std::string_view::npos) {
        if (std::from_chars(place.data() + colon + 1, end, line_).ptr != end || line_ <= 0) {
            throw Error("cannot ignore '{}': its line is not a number from 1 up", text);
        }
        place = place.substr(0, colon);
    }
    file_ = place.substr(place.starts_with("./") ? 2 : 0);
}

bool Acceptance::covers(const Trace& trace, const Finding& finding) const {
    if (finding.kind != kind_ || file_.empty()) {
        return finding.kind == kind_;
    }
    const FrameId id = trace.line_of(finding.step);
    if (!id) {
        return false;
    }
    const Frame& frame = trace.frames[id];
    return (frame.file == file_ || frame.file.ends_with("/" + file_)) &&
           (line_ == 0 || line_ == frame.line);
}

}  // namespace traceglass
