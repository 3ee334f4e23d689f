// Makes the repeats of one kind of finding on one line into a count.
#pragma once

#include <algorithm>
#include <map>
#include <string_view>
#include <tuple>
#include <vector>

#include "core/analysis/finding.h"

namespace traceglass {

class LineCounter {
public:
    LineCounter(const Trace& trace, std::vector<Finding>& findings)
        : trace_(trace), findings_(findings) {}

    /// Calls `make` for the finding unless the line of `step` has one of this kind.
    template <typename Make>
    void add(FindingKind kind, StepId step, Make make) {
        const FrameId id = trace_.line_of(step);
        const Key key =
            id ? Key(kind, trace_.frames[id].line, trace_.frames[id].file) : Key(kind, 0, "");
        const auto [entry, is_new] = positions_.try_emplace(key, findings_.size());
        if (is_new) {
            Finding finding = make();
            finding.kind = kind;
            finding.step = step;
            findings_.push_back(std::move(finding));
            return;
        }
        Finding& first = findings_[entry->second];
        const auto place = std::ranges::lower_bound(first.repeats, step);
        if (step != first.step && (place == first.repeats.end() || *place != step)) {
            ++first.count;
            first.repeats.insert(place, step);
        }
    }

private:
    using Key = std::tuple<FindingKind, int, std::string_view>;

    const Trace& trace_;
    std::vector<Finding>& findings_;
    std::map<Key, std::size_t> positions_;
};

}  // namespace traceglass
