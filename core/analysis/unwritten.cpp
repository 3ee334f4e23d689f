#include "core/analysis/unwritten.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "core/analysis/footprint.h"
#include "core/analysis/transfer.h"
#include "core/ops/copies.h"
#include "core/ops/name_list.h"

namespace traceglass {
namespace {

/// One more than the step that allocated a byte's unwritten source.
using Mark = ByteMap::Label;
constexpr Mark kWritten = 0;

class Sweep {
public:
    explicit Sweep(const TraceFile& file) : file_(file), trace_(file.trace()) {}

    std::vector<UnwrittenRead> run() {
        std::vector<UnwrittenRead> reads;
        StepId step(0);
        // Those that hold from the start are from outside, and so never unwritten.
        for (const Binding& binding : trace_.bindings) {
            for (; step < binding.before; ++step.index) {
                apply(step);
            }
            const auto marks = marked_.find(trace_.version(binding.value).storage);
            if (marks != marked_.end() && binding.role != Role::Output) {
                // The program vouches for what it names as an input or a parameter.
                marks->second.assign(Region(trace_.window(binding.value)), kWritten);
            }
            for (const Mark mark : marks_on(binding.value)) {
                if (mark != kWritten) {
                    reads.push_back({StepId(mark - 1), &binding});
                }
            }
        }
        return reads;
    }

private:
    using Parts = std::vector<std::pair<Region, Mark>>;

    const ByteMap* marks_of(ValueId value) const {
        const auto found = marked_.find(trace_.version(value).storage);
        return found == marked_.end() ? nullptr : &found->second;
    }

    std::set<Mark> marks_on(ValueId value) const {
        std::set<Mark> marks;
        if (const ByteMap* map = marks_of(value)) {
            map->for_each_label(Region(trace_.window(value)),
                                [&](Mark mark) { marks.insert(mark); });
        }
        return marks;
    }

    void transfer(ValueId operand, const Window& source, const Window& target, Parts& parts) const {
        if (const ByteMap* marks = marks_of(operand)) {
            transfer_labels(
                *marks, source, target, [](Mark a, Mark b) { return std::max(a, b); },
                [&](const Region& region, Mark mark) {
                    if (mark != kWritten) {
                        parts.emplace_back(region, mark);
                    }
                });
        }
    }

    /// The marks that the operands of `step` give to `result`; later parts cover earlier ones.
    Parts inherited(StepId step, ValueId result) const {
        const Call& call = trace_.call(step);
        const std::span<const ValueId> operands = trace_.operands(step);
        const Window& window = trace_.window(result);
        Parts parts;
        if (replaces_part(call) && trace_.window(operands.front()).sizes == window.sizes) {
            transfer(operands.front(), trace_.window(operands.front()), window, parts);
            const auto clear = [&](const Window& part) {
                parts.emplace_back(Region(part), kWritten);
            };
            return !parts.empty() && for_each_replaced(file_, step, clear) ? parts : Parts();
        }
        const std::string_view name = functional_name(call.op);
        const bool selects =
            has_name("index index_select gather take embedding masked_select tril triu", name);
        if (name == "where" || name.find("attention") != std::string_view::npos) {
            return parts;
        }
        const auto moves = copies_of(trace_, step);
        if (const auto flows = moves ? moves : broadcasts_of(trace_, step)) {
            for (const Copy& flow : *flows) {
                if (moves && !parts.empty()) {
                    parts.emplace_back(Region(flow.target), kWritten);
                }
                transfer(operands[flow.slot], flow.source, flow.target, parts);
            }
            return parts;
        }
        for_each_operand(call, [&](std::size_t slot, const Argument& argument) {
            const std::set<Mark> marks =
                is_read(argument.access) ? marks_on(operands[slot]) : std::set<Mark>();
            if (!marks.empty() && (selects ? *marks.begin() : *marks.rbegin()) != kWritten) {
                parts.emplace_back(Region(window), *marks.rbegin());
            }
        });
        return parts;
    }

    void apply(StepId step) {
        const Call& call = trace_.call(step);
        if (call.op == "aten::resize_" && !trace_.results(step).empty() &&
            !trace_.operands(step).empty()) {
            const Version& grown = trace_.version(trace_.results(step).front());
            const ByteRange added{trace_.version(trace_.operands(step).front()).size, grown.size};
            marked_[grown.storage].assign(added, step.index + 1);
        }
        const auto is_marked = [&](ValueId value) { return marks_of(value) != nullptr; };
        if (!call.traits.uninitialized &&
            (marked_.empty() || std::ranges::none_of(trace_.operands(step), is_marked))) {
            return;
        }
        // Code that the trace cannot see into is trusted to fill the buffers that it is given.
        const bool is_opaque = functional_name(call.op).empty();
        for (const ValueId result : trace_.results(step)) {
            const Version& version = trace_.version(result);
            const Region region(trace_.window(result));
            if (version.step != step || region.empty()) {
                continue;
            }
            if (call.traits.uninitialized && !call.traits.unseen && !version.parent) {
                marked_.emplace(version.storage, ByteMap(step.index + 1));
                continue;
            }
            const Parts parts = is_opaque ? Parts() : inherited(step, result);
            if (parts.empty() && region == Region(ByteRange{0, version.size})) {
                marked_.erase(version.storage);
                continue;
            }
            ByteMap& marks = marked_[version.storage];
            marks.assign(region, kWritten);
            for (const auto& [part, mark] : parts) {
                marks.assign(part, mark);
            }
        }
        // A kernel that is handed a pointer may write the very bytes that were there.
        if (call.kind == StepKind::Escape && call.op.ends_with("data_ptr")) {
            marked_.erase(trace_.version(trace_.operands(step).front()).storage);
        }
    }

    const TraceFile& file_;
    const Trace& trace_;
    std::unordered_map<StorageId, ByteMap> marked_;
};

}  // namespace

std::vector<UnwrittenRead> find_unwritten_reads(const TraceFile& file) {
    return Sweep(file).run();
}

}  // namespace traceglass
