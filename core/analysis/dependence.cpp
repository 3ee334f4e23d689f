#include "core/analysis/dependence.h"

#include <algorithm>
#include <numeric>

#include "core/analysis/transfer.h"
#include "core/ops/copies.h"

namespace traceglass {
namespace {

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
    explicit Sweep(const Trace& trace)
        : trace_(trace),
          result_{.sources = Table<ValueId, Sources>(trace.values.size()),
                  .wipes = Table<StepId, bool>(trace.steps.size())},
          storages_(trace.storage_count) {
        for (const Window& window : trace.windows) {
            regions_.add(Region(window));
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

    Flow gather(StepId step) {
        const Call& call = trace_.call(step);
        Flow flow;
        for_each_operand(call, [&](std::size_t slot, const Argument& argument) {
            const ValueId operand = trace_.operands(step)[slot];
            Sources sources = look_up(operand);
            if (argument.access == Access::Write) {
                flow.overwrites_input = flow.overwrites_input || sets().has_input(sources);
                return;
            }
            if (argument.access == Access::Shape) {
                const bool is_shaped =
                    sets().has_input(sources) || sets().has(sources, Depends::Shape);
                sources = is_shaped ? shape_ : kNoSources;
            }
            flow.sizes = sets().join(flow.sizes, storage_of(operand).sizes);
            flow.elements = sets().join(flow.elements, sources);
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

    void write(StepId step, ValueId result, const Flow& flow) {
        const Version& version = trace_.version(result);
        const Region region =
            version.parent ? region_of(result) : Region(ByteRange{0, version.size});
        const auto copies = region_of(result).empty() ? std::nullopt : copies_of(trace_, step);

        // All sources are read before any is written, since a copy may overlap itself.
        Parts parts;
        for (const Copy& copy : copies.value_or(std::vector<Copy>())) {
            collect(storage_of(trace_.operands(step)[copy.slot]), copy.source, copy.target, parts);
        }
        StorageSources& storage = storage_of(result);
        assign(storage, region, version.size, copies ? flow.sizes : flow.elements);
        for (const auto& [part, sources] : parts) {
            assign(storage, part, version.size, sources);
        }
        if ((!version.parent || trace_.call(step).find("out") != nullptr) &&
            trace_.window(result).rank() > 0) {
            storage.sizes = sets().join(storage.sizes, flow.sizes);
        }
    }

    void apply(StepId step) {
        const Flow flow = gather(step);
        for (const ValueId result : trace_.results(step)) {
            if (trace_.version(result).step == step) {
                write(step, result, flow);
            }
        }
        for (const ValueId result : trace_.results(step)) {
            look_up(result);
        }
        result_.wipes[step] = flow.overwrites_input && !trace_.results(step).empty() &&
                              !sets().has_input(flow.elements);
    }

    const Trace& trace_;
    Dependence result_;
    Table<StorageId, StorageSources> storages_;
    Table<WindowId, Region> regions_;
    Sources shape_ = sets().of(Depends::Shape);
    Sources unknown_ = sets().of(Depends::Unknown);
    Sources random_ = sets().of(Depends::Random);
};

}  // namespace

Dependence trace_dependence(const Trace& trace) {
    return Sweep(trace).run();
}

}  // namespace traceglass
