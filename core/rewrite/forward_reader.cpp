#include "core/rewrite/forward_reader.h"

#include <algorithm>
#include <ranges>
#include <vector>

namespace traceglass {

std::optional<Tensor> ForwardReader::read(VersionId version, const Window& window) {
    const Trace& trace = file_.trace();
    if (!trace.versions[version].parent) {
        return file_.read(version, window);
    }
    History& history = histories_[trace.versions[version].storage];
    std::vector<VersionId> unseen;
    for (VersionId at = version; at > history.latest; at = trace.versions[at].parent) {
        unseen.push_back(at);
    }
    for (const VersionId at : std::views::reverse(unseen)) {
        const Version& row = trace.versions[at];
        if (!row.parent) {
            history.writers = ByteMap(at.index);
        } else if (row.written) {
            history.writers.assign(Region(trace.windows[row.written]), at.index);
        }
        history.latest = at;
    }
    VersionId writer;
    history.writers.for_each_label(
        Region(window), [&](ByteMap::Label label) { writer = std::max(writer, VersionId(label)); });
    // Bytes from outside are stored when they are first read, which may be after later writes.
    if (writer && writer < version) {
        if (std::optional<Tensor> contents = file_.read(writer, window)) {
            return contents;
        }
    }
    return file_.read(version, window);
}

}  // namespace traceglass
