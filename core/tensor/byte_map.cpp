#include "core/tensor/byte_map.h"

#include <limits>

#include <boost/icl/interval_map.hpp>

namespace traceglass {

using Interval = boost::icl::right_open_interval<std::int64_t>;

struct ByteMap::Intervals {
    // An enricher keeps intervals whose label is 0, so the map has no holes.
    boost::icl::interval_map<std::int64_t, Label, boost::icl::partial_enricher, std::less,
                             boost::icl::inplace_plus, boost::icl::inter_section, Interval>
        map;
};

ByteMap::ByteMap(Label everywhere) : everywhere_(everywhere) {}
ByteMap::ByteMap(ByteMap&&) noexcept = default;
ByteMap& ByteMap::operator=(ByteMap&&) noexcept = default;
ByteMap::~ByteMap() = default;

void ByteMap::assign(ByteRange range, Label label) {
    if (range.empty() || uniform(range) == label) {
        return;
    }
    if (!intervals_) {
        intervals_ = std::make_unique<Intervals>();
        intervals_->map.insert(
            {Interval(0, std::numeric_limits<std::int64_t>::max()), everywhere_});
    }
    intervals_->map.set({Interval(range.begin, range.end), label});
}

void ByteMap::assign(const Region& region, Label label) {
    if (!region.empty() && uniform(region.hull()) != label) {
        region.for_each_run([&](ByteRange run) { assign(run, label); });
    }
}

std::optional<ByteMap::Label> ByteMap::uniform(ByteRange range) const {
    if (!intervals_) {
        return everywhere_;
    }
    const auto& [interval, label] = *intervals_->map.find(range.begin);
    return range.end <= interval.upper() ? std::optional(label) : std::nullopt;
}

void ByteMap::for_each(ByteRange range, const std::function<void(ByteRange, Label)>& visit) const {
    if (range.empty()) {
        return;
    }
    if (!intervals_) {
        visit(range, everywhere_);
        return;
    }
    const auto& map = intervals_->map;
    for (auto at = map.find(range.begin); at != map.end() && at->first.lower() < range.end; ++at) {
        visit(intersect(range, {at->first.lower(), at->first.upper()}), at->second);
    }
}

bool ByteMap::any(const Region& region, Label label) const {
    bool found = false;
    for_each_label(region, [&](Label each) { found = found || each == label; });
    return found;
}

bool overlap(const Window& a, const Window& b) {
    const Region first(a);
    const Region second(b);
    if (first.empty() || second.empty()) {
        return !a.is_addressable();
    }
    if (intersect(first.hull(), second.hull()).empty()) {
        return false;
    }
    if (first.surely_contains(second) || second.surely_contains(first)) {
        return true;
    }
    ByteMap marks;
    marks.assign(first, 1);
    return marks.any(second, 1);
}

}  // namespace traceglass
