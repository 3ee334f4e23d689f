#include "core/analysis/transfer.h"

namespace traceglass {

void transfer_labels(const ByteMap& labels, const Window& from, const Window& to,
                     const std::function<ByteMap::Label(ByteMap::Label, ByteMap::Label)>& join,
                     const std::function<void(const Region&, ByteMap::Label)>& assign) {
    const Region source(from);
    if (source.empty()) {
        return;
    }
    if (const auto label = labels.uniform(source.hull())) {
        assign(Region(to), *label);
        return;
    }

    // Halving the dimension with the widest stride separates the stretches in the fewest cuts.
    std::int64_t widest = -1;
    for (std::int64_t dim = 0; dim < from.rank(); ++dim) {
        if (from.sizes[dim] > 1 && from.strides[dim] > (widest < 0 ? 0 : from.strides[widest])) {
            widest = dim;
        }
    }
    if (widest < 0) {
        ByteMap::Label joined = 0;
        labels.for_each_label(source, [&](ByteMap::Label label) { joined = join(joined, label); });
        assign(Region(to), joined);
        return;
    }
    const std::int64_t size = from.sizes[widest];
    for (const auto& [start, length] : {std::pair(0L, size / 2), {size / 2, size - size / 2}}) {
        transfer_labels(labels, from.narrow(widest, start, length),
                        to.narrow(widest, start, length), join, assign);
    }
}

}  // namespace traceglass
