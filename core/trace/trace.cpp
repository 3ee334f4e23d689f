#include "core/trace/trace.h"

#include <algorithm>

namespace traceglass {

StepId Trace::add_step(CallId call, ScopeId scope, FrameId frame, std::span<const ValueId> operands,
                       std::span<const ValueId> results) {
    const StepId step = steps.add({.call = call,
                                   .scope = scope,
                                   .frame = frame,
                                   .first_link = static_cast<std::uint32_t>(links.size()),
                                   .operand_count = static_cast<std::uint32_t>(operands.size()),
                                   .result_count = static_cast<std::uint32_t>(results.size())});
    links.insert(links.end(), operands.begin(), operands.end());
    links.insert(links.end(), results.begin(), results.end());
    return step;
}

bool Trace::is_view(StepId step) const {
    return !results(step).empty() && std::ranges::none_of(results(step), [&](ValueId result) {
        return version(result).step == step;
    });
}

FrameId Trace::user_frame(FrameId frame) const {
    while (frame && frames[frame].library) {
        frame = frames[frame].parent;
    }
    return frame;
}

}  // namespace traceglass
