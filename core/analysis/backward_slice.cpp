#include "core/analysis/backward_slice.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <unordered_map>

#include "core/analysis/transfer.h"
#include "core/ops/copies.h"

namespace traceglass {
namespace {

enum : ByteMap::Label { kUnneeded, kNeeded };

/// Walks the versions from the newest to the oldest, carrying the bytes that are still needed.
class Slicer {
public:
    explicit Slicer(const Trace& trace) : trace_(trace) {}

    BackwardSlice run(ValueId value) && {
        need(value, Region(trace_.window(value)), {});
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
                follow(version.step, needs, written);
            }
        } else if (const Region all(ByteRange{0, version.size}); is_needed(all)) {
            if (version.step) {
                follow(version.step, needs, all);
            } else {
                slice_.outside.push_back(needs.use);
            }
        }
    }

    /// Moves the need for `written` on to the operands of the step that wrote it.
    void follow(StepId step, Needs& needs, const Region& written) {
        if (slice_.steps.empty() || slice_.steps.back() != step) {
            slice_.steps.push_back(step);
        }
        const std::span<const ValueId> operands = trace_.operands(step);
        std::vector<std::pair<ValueId, Region>> reads;
        if (const auto copies = needs.is_opaque ? std::nullopt : copies_of(trace_, step)) {
            for (const Copy& copy : std::views::reverse(*copies)) {
                transfer_labels(
                    needs.bytes, copy.target, copy.source,
                    [](ByteMap::Label a, ByteMap::Label b) { return std::max(a, b); },
                    [&](const Region& region, ByteMap::Label label) {
                        if (label == kNeeded) {
                            reads.emplace_back(operands[copy.slot], region);
                        }
                    });
                needs.bytes.assign(Region(copy.target), kUnneeded);
            }
        } else {
            for_each_operand(trace_.call(step), [&](std::size_t slot, const Argument& argument) {
                if (is_read(argument.access)) {
                    reads.emplace_back(operands[slot], Region(trace_.window(operands[slot])));
                }
            });
        }
        needs.bytes.assign(written, kUnneeded);
        for (const auto& [operand, region] : reads) {
            need(operand, region, step);
        }
    }

    const Trace& trace_;
    std::unordered_map<StorageId, Needs> needs_;
    std::set<VersionId> pending_;
    BackwardSlice slice_;
};

}  // namespace

BackwardSlice backward_slice(const Trace& trace, ValueId value) {
    return Slicer(trace).run(value);
}

}  // namespace traceglass
