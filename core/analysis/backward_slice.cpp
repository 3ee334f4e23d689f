#include "core/analysis/backward_slice.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <unordered_map>

#include "core/analysis/footprint.h"
#include "core/analysis/transfer.h"
#include "core/ops/copies.h"

namespace traceglass {
namespace {

enum : ByteMap::Label { kUnneeded, kNeeded };

/// Walks the versions from the newest to the oldest, carrying the bytes that are still needed.
class Slicer {
public:
    explicit Slicer(const Subject& subject) : subject_(subject), trace_(subject.trace) {}

    BackwardSlice run(ValueId value) && {
        need(value, Region(trace_.window(value)), trace_.values[value].step);
        while (!pending_.empty()) {
            visit(pending_.extract(std::prev(pending_.end())).value());
        }
        return std::move(slice_);
    }

private:
    struct Needs {
        ByteMap bytes{kUnneeded};
        bool is_opaque = false;  ///< A window without addressable bytes needs every write.
        OutsideUse use;
    };

    void need(ValueId value, const Region& region, StepId user) {
        Needs& needs = needs_[trace_.version(value).storage];
        needs.bytes.assign(region, kNeeded);
        needs.is_opaque = needs.is_opaque || region.empty();
        needs.use = {value, user};
        pending_.insert(trace_.values[value].version);
    }

    void visit(VersionId id) {
        const Version& version = trace_.versions[id];
        Needs& needs = needs_[version.storage];
        const auto is_needed = [&](const Region& region) {
            return needs.is_opaque || needs.bytes.any(region, kNeeded);
        };
        if (version.parent) {
            pending_.insert(version.parent);
            const Region written =
                version.written ? Region(trace_.windows[version.written]) : Region();
            if (version.written && version.step && is_needed(written)) {
                follow(id, needs, written);
            }
        } else if (const Region all(ByteRange{0, version.size}); is_needed(all)) {
            if (version.step) {
                follow(id, needs, all);
            } else {
                slice_.outside.push_back(needs.use);
            }
        }
    }

    using Reads = std::vector<std::pair<ValueId, Region>>;

    /// Adds the parts of `source` that lie under the needed parts of `target`.
    static void read_across(const Needs& needs, const Window& target, ValueId operand,
                            const Window& source, Reads& reads) {
        transfer_labels(
            needs.bytes, target, source,
            [](ByteMap::Label a, ByteMap::Label b) { return std::max(a, b); },
            [&](const Region& region, ByteMap::Label label) {
                if (label == kNeeded) {
                    reads.emplace_back(operand, region);
                }
            });
    }

    /// Adds the operands of `step` from `first` on.
    void read_whole(StepId step, std::size_t first, Reads& reads,
                    std::optional<std::size_t> lane = {}) const {
        for_each_operand(trace_.call(step), lane, [&](std::size_t slot, const Argument& argument) {
            const ValueId operand = trace_.operands(step)[slot];
            if (slot >= first && is_read(argument.access)) {
                reads.emplace_back(operand, Region(trace_.window(operand)));
            }
        });
    }

    /// For a write through known indices. Returns whether it wrote any needed element.
    bool read_placed(StepId step, Needs& needs, Reads& reads) const {
        bool is_hit = false;
        for_each_replaced(subject_.file, step, [&](const Window& part) {
            is_hit = is_hit || needs.bytes.any(Region(part), kNeeded);
            needs.bytes.assign(Region(part), kUnneeded);
        });
        const ValueId self = trace_.operands(step).front();
        const ValueId result = trace_.results(step).front();
        read_across(needs, trace_.window(result), self, trace_.window(self), reads);
        if (is_hit) {
            read_whole(step, 1, reads);
        }
        return is_hit || !trace_.is_write(result);
    }

    /// Moves the need for `written` on to the operands of the step that wrote it.
    void follow(VersionId version, Needs& needs, const Region& written) {
        const StepId step = trace_.versions[version].step;
        Reads reads;
        bool is_writer = true;
        if (!needs.is_opaque && subject_.dependence.placed.contains(step)) {
            is_writer = read_placed(step, needs, reads);
        } else if (const auto copies = needs.is_opaque ? std::nullopt : copies_of(trace_, step)) {
            for (const Copy& copy : std::views::reverse(*copies)) {
                read_across(needs, copy.target, trace_.operands(step)[copy.slot], copy.source,
                            reads);
                needs.bytes.assign(Region(copy.target), kUnneeded);
            }
        } else if (has_lanes(trace_.call(step))) {
            const std::span<const ValueId> results = trace_.results(step);
            const auto version_of = [&](ValueId result) { return trace_.values[result].version; };
            read_whole(step, 0, reads,
                       std::ranges::find(results, version, version_of) - results.begin());
        } else {
            read_whole(step, 0, reads);
        }
        if (is_writer && (slice_.steps.empty() || slice_.steps.back() != step)) {
            slice_.steps.push_back(step);
        }
        needs.bytes.assign(written, kUnneeded);
        for (const auto& [operand, region] : reads) {
            need(operand, region, step);
        }
    }

    const Subject& subject_;
    const Trace& trace_;
    std::unordered_map<StorageId, Needs> needs_;
    std::set<VersionId> pending_;
    BackwardSlice slice_;
};

}  // namespace

BackwardSlice backward_slice(const Subject& subject, ValueId value) {
    return Slicer(subject).run(value);
}

}  // namespace traceglass
