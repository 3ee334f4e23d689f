#include "core/replay/replay_report.h"

#include <fmt/core.h>

#include "core/analysis/json.h"
#include "core/ops/labels.h"
#include "core/tensor/printing.h"
#include "core/trace/names.h"
#include "core/trace/printable.h"

namespace traceglass {
namespace {

std::string remarks_text(const Trace& trace, std::string_view kind,
                         const std::vector<Remark>& remarks) {
    constexpr std::size_t kMostListed = 20;
    std::string text;
    for (const Remark& remark : std::span(remarks).first(std::min(remarks.size(), kMostListed))) {
        const FrameId frame = trace.line_of(remark.step);
        text += printable(fmt::format(
            "{}: step {} ({}{}){}: {}", kind, remark.step.index, label(trace.call(remark.step)),
            frame ? " at " + short_location(trace.frames[frame]) : "",
            remark.count > 1 ? fmt::format(" and {} more", remark.count - 1) : "", remark.message));
        text += '\n';
    }
    if (remarks.size() > kMostListed) {
        text +=
            fmt::format("{}: {} more, which --json lists\n", kind, remarks.size() - kMostListed);
    }
    return text;
}

Json remarks_json(const Trace& trace, const std::vector<Remark>& remarks) {
    Json list = Json::array();
    for (const Remark& remark : remarks) {
        Json& entry = list.emplace_back();
        set_location(entry, trace, remark.step);
        entry["op"] = trace.call(remark.step).op;
        entry["message"] = remark.message;
        entry["count"] = remark.count;
    }
    return list;
}

}  // namespace

std::string replay_text(const Trace& trace, const Replay& replay) {
    return remarks_text(trace, "mismatch", replay.mismatches) +
           remarks_text(trace, "broken", replay.broken) +
           remarks_text(trace, "not computed", replay.gaps) +
           fmt::format(
               "{} in {:.3f} s: {} computed, {} reused, {} unavailable; {} mismatched, {} "
               "broken.\n",
               count_text(trace.steps.size(), "step"), replay.seconds, replay.computed,
               replay.reused, replay.unavailable, replay.mismatches.size(), replay.broken.size());
}

std::string replay_json(const Trace& trace, const Replay& replay) {
    return json_text({{"steps", trace.steps.size()},
                      {"computed", replay.computed},
                      {"reused", replay.reused},
                      {"unavailable", replay.unavailable},
                      {"mismatches", remarks_json(trace, replay.mismatches)},
                      {"broken", remarks_json(trace, replay.broken)},
                      {"gaps", remarks_json(trace, replay.gaps)},
                      {"seconds", replay.seconds}});
}

}  // namespace traceglass
