#include "core/analysis/dependence.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "core/analysis/footprint.h"
#include "core/analysis/transfer.h"
#include "core/ops/copies.h"

namespace traceglass {
namespace {

/// Writes through more indices than this are taken to reach every element, as arithmetic does.
constexpr std::int64_t kMostIndices = 1024;

struct StorageSources {
    ByteMap bytes;
    /// What the sizes of its tensors depend on, as after `nonzero`.
    Sources sizes = kNoSources;
    /// All that it has ever held, which stands in for a window with no addressable bytes.
    Sources ever = kNoSources;
};

/// What flows from a step's operands into what it writes.
struct Flow {
    Sources elements = kNoSources;
    Sources sizes = kNoSources;
    bool overwrites_input = false;
};

class Sweep {
public:
    Sweep(const TraceFile& file, const Trace& trace)
        : file_(file),
          trace_(trace),
          result_{.sources = Table<ValueId, Sources>(trace.values.size()),
                  .wipes = Table<StepId, bool>(trace.steps.size())},
          storages_(trace.storage_count) {
        for (const Window& window : trace.windows) {
            regions_.add(Region(window));
        }
        for (const Call& call : trace.calls) {
            replaces_part_.add(replaces_part(call));
        }
        for (const Version& version : trace.versions) {
            if (!version.parent && version.origin == Origin::Unseen) {
                storages_[version.storage].ever = unknown_;
                storages_[version.storage].bytes = ByteMap(unknown_);
            }
        }
    }

    Dependence run() && {
        std::vector<std::size_t> order(trace_.bindings.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, {},
                                 [&](std::size_t at) { return trace_.bindings[at].before; });
        auto next = order.begin();
        for (StepId step(0);; ++step.index) {
            const auto first = next;
            for (; next != order.end() && trace_.bindings[*next].before == step; ++next) {
                seed(*next);
            }
            // Only now, since two names may share elements.
            std::for_each(first, next, [&](std::size_t at) { look_up(trace_.bindings[at].value); });
            if (step.index == trace_.steps.size()) {
                return std::move(result_);
            }
            apply(step);
        }
    }

private:
    SourceSets& sets() { return result_.sets; }
    StorageSources& storage_of(ValueId value) { return storages_[trace_.version(value).storage]; }
    const Region& region_of(ValueId value) const { return regions_[trace_.values[value].window]; }

    Sources look_up(ValueId value) {
        const StorageSources& storage = storage_of(value);
        Sources sources = region_of(value).empty() ? storage.ever : kNoSources;
        storage.bytes.for_each_label(region_of(value),
                                     [&](Sources part) { sources = sets().join(sources, part); });
        return result_.sources[value] = sets().join(sources, storage.sizes);
    }

    void assign(StorageSources& storage, const Region& region, std::int64_t size, Sources sources) {
        if (region.is_one_run() && region.hull().contains({0, size}) && !region.empty()) {
            storage.bytes = ByteMap(sources);
        } else {
            storage.bytes.assign(region, sources);
        }
        storage.ever = sets().join(storage.ever, sources);
    }

    /// Adds an input or a piece of state to the sources of its elements.
    void seed(std::size_t position) {
        const Binding& binding = trace_.bindings[position];
        if (binding.role == Role::Output) {
            return;
        }
        const Sources added =
            binding.role == Role::Input ? sets().of_input(position) : sets().of(Depends::Parameter);
        StorageSources& storage = storage_of(binding.value);
        const Window& window = trace_.window(binding.value);
        Parts parts;
        collect(storage, window, window, parts);
        for (const auto& [region, before] : parts) {
            assign(storage, region, trace_.version(binding.value).size,
                   before == unknown_ ? added : sets().join(before, added));
        }
        storage.ever = sets().join(storage.ever, added);
    }

    using Parts = std::vector<std::pair<Region, Sources>>;

    void collect(const StorageSources& storage, const Window& from, const Window& to,
                 Parts& parts) {
        transfer_labels(
            storage.bytes, from, to, [&](Sources a, Sources b) { return sets().join(a, b); },
            [&](const Region& region, Sources sources) {
                parts.emplace_back(region, sets().join(sources, storage.sizes));
            });
    }

    void take_in(Flow& flow, ValueId operand, Access access) {
        Sources sources = look_up(operand);
        if (access == Access::Write) {
            flow.overwrites_input = flow.overwrites_input || sets().has_input(sources);
            return;
        }
        if (access == Access::Shape) {
            const bool is_shaped = sets().has_input(sources) || sets().has(sources, Depends::Shape);
            sources = is_shaped ? shape_ : kNoSources;
        }
        flow.sizes = sets().join(flow.sizes, storage_of(operand).sizes);
        flow.elements = sets().join(flow.elements, sources);
    }

    Flow gather(StepId step, std::optional<std::size_t> lane = {}) {
        const Call& call = trace_.call(step);
        Flow flow;
        for_each_operand(call, lane, [&](std::size_t slot, const Argument& argument) {
            take_in(flow, trace_.operands(step)[slot], argument.access);
        });
        flow.elements = sets().join(flow.elements, flow.sizes);
        if (call.traits.random) {
            flow.elements = sets().join(flow.elements, random_);
        }
        if (call.traits.remote || call.traits.unseen) {
            flow.elements = sets().join(flow.elements, unknown_);
        }
        if (call.traits.dynamic_shape) {
            flow.sizes = flow.elements;
        }
        return flow;
    }

    /// For a write through indices or a mask that no input reaches, the sources of each part of its
    /// result. Nothing if they would not tell more than those of the whole.
    std::optional<Parts> place(StepId step, const Window& result) {
        const std::span<const ValueId> operands = trace_.operands(step);
        Sources chooser = kNoSources;
        Sources data = kNoSources;
        std::int64_t count = 0;
        for_each_operand(trace_.call(step), [&](std::size_t slot, const Argument& argument) {
            Sources& side = is_index(argument) ? chooser : data;
            if (slot > 0 && is_read(argument.access)) {
                side = sets().join(side, result_.sources[operands[slot]]);
            }
            if (is_index(argument)) {
                count += (argument.name == "mask" ? result : trace_.window(operands[slot])).numel();
            }
        });
        const StorageSources& self = storage_of(operands.front());
        const auto before = self.bytes.uniform(region_of(operands.front()).hull());
        if (sets().verdict(chooser) <= Depends::Unknown || count > kMostIndices ||
            trace_.window(operands.front()).sizes != result.sizes ||
            (before && sets().has_input(*before) == sets().has_input(data))) {
            return std::nullopt;
        }
        Parts parts;
        collect(self, trace_.window(operands.front()), result, parts);
        const auto replace = [&](const Window& part) { parts.emplace_back(Region(part), data); };
        if (!for_each_replaced(file_, step, replace)) {
            return std::nullopt;
        }
        for (auto& part : parts) {
            part.second = sets().join(part.second, chooser);
        }
        result_.placed.insert(step);
        result_.wipes[step] = result_.on_input(operands.front()) && !sets().has_input(data);
        return parts;
    }

    /// The sources of each part of `result`, for the steps that are followed element by element.
    /// All are read before any is written, since a copy may overlap itself.
    std::optional<Parts> exact_parts(StepId step, ValueId result) {
        if (region_of(result).empty() || trace_.operands(step).empty()) {
            return std::nullopt;
        }
        if (replaces_part_[trace_.steps[step].call]) {
            return place(step, trace_.window(result));
        }
        const auto copies = copies_of(trace_, step);
        if (!copies) {
            return std::nullopt;
        }
        Parts parts;
        for (const Copy& copy : *copies) {
            collect(storage_of(trace_.operands(step)[copy.slot]), copy.source, copy.target, parts);
        }
        return parts;
    }

    void write(StepId step, ValueId result, const Flow& flow) {
        const Version& version = trace_.version(result);
        const Region region =
            version.parent ? region_of(result) : Region(ByteRange{0, version.size});
        const std::optional<Parts> parts = exact_parts(step, result);
        StorageSources& storage = storage_of(result);
        assign(storage, region, version.size, parts ? flow.sizes : flow.elements);
        for (const auto& [part, sources] : parts.value_or(Parts())) {
            assign(storage, part, version.size, sources);
        }
        if ((!version.parent || trace_.call(step).find("out") != nullptr) &&
            trace_.window(result).rank() > 0) {
            storage.sizes = sets().join(storage.sizes, flow.sizes);
        }
        if (flow.overwrites_input && !sets().has_input(flow.elements)) {
            result_.wipes[step] = true;
        }
        share_with_whole(step, version);
    }

    /// A write to the values of a sparse tensor, or to a member of a nested one, reaches that
    /// tensor.
    void share_with_whole(StepId step, const Version& version) {
        const std::span<const ValueId> operands = trace_.operands(step);
        if (version.parent) {
            if (const auto whole = wholes_.find(version.storage); whole != wholes_.end()) {
                Sources& ever = storages_[whole->second].ever;
                ever = sets().join(ever, storages_[version.storage].ever);
            }
        } else if (!operands.empty() &&
                   trace_.call(step).arguments.front().access == Access::View &&
                   !trace_.window(operands.front()).is_addressable()) {
            wholes_[version.storage] = trace_.version(operands.front()).storage;
        }
    }

    void apply(StepId step) {
        const std::span<const ValueId> results = trace_.results(step);
        const Flow whole = gather(step);
        std::vector<Flow> lanes(has_lanes(trace_.call(step)) ? results.size() : 0);
        for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
            lanes[lane] = gather(step, lane);
        }
        for (std::size_t at = 0; at < results.size(); ++at) {
            if (trace_.version(results[at]).step == step) {
                write(step, results[at], lanes.empty() ? whole : lanes[at]);
            }
        }
        for (const ValueId result : results) {
            look_up(result);
        }
    }

    const TraceFile& file_;
    const Trace& trace_;
    Dependence result_;
    Table<StorageId, StorageSources> storages_;
    Table<WindowId, Region> regions_;
    Table<CallId, bool> replaces_part_;
    /// From the storage of a part of a sparse or nested tensor to that of the whole.
    std::unordered_map<StorageId, StorageId> wholes_;
    Sources shape_ = sets().of(Depends::Shape);
    Sources unknown_ = sets().of(Depends::Unknown);
    Sources random_ = sets().of(Depends::Random);
};

}  // namespace

Dependence trace_dependence(const TraceFile& file) {
    return Sweep(file, file.trace()).run();
}

}  // namespace traceglass
