#include "core/analysis/non_finite.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/ops/element_sources.h"
#include "core/tensor/elements.h"

namespace traceglass {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// A number that is not finite, in a value.
struct Sighting {
    ValueId value;
    std::optional<std::int64_t>
        offset;  ///< In elements of the storage; unknown with statistics alone.
    double number = 0;
};

/// Which of several numbers more likely explains a result: masks are made of -inf.
int suspicion(double number) {
    return std::isnan(number) ? 3 : number == kInfinity ? 2 : number == -kInfinity ? 1 : 0;
}

/// The first NaN and the first Inf under `part`, a window on the version of `value`.
std::vector<Sighting> search(const TraceFile& file, ValueId value, const Window& part) {
    const ScalarKind kind = scalar_kind(part.dtype);
    if (kind != ScalarKind::Floating && kind != ScalarKind::Complex) {
        return {};
    }
    std::vector<Sighting> found;
    const Trace& trace = file.trace();
    if (const auto contents = file.read(trace.values[value].version, part)) {
        std::int64_t position = 0;
        for_each_block(*contents, [&](std::span<const double> block) {
            for (const double number : block) {
                const auto is_alike = [&](const Sighting& seen) {
                    return std::isnan(seen.number) == std::isnan(number);
                };
                if (!std::isfinite(number) && std::ranges::none_of(found, is_alike)) {
                    found.push_back(
                        {value, offset_of(part, index_of(position, part.sizes)), number});
                }
                ++position;
            }
        });
    } else if (const auto summary = file.recorded_statistics(value)) {
        if (summary->nans > 0) {
            found.push_back({value, std::nullopt, std::numeric_limits<double>::quiet_NaN()});
        }
        if (summary->infinities > 0) {
            found.push_back({value, std::nullopt, kInfinity});
        }
    }
    return found;
}

/// The result that wrote a sighted element, and the element's index there if that is known.
struct Write {
    ValueId result;  ///< None if no step wrote it.
    std::optional<Dims> index;
};

Write write_of(const Trace& trace, const Sighting& sighting) {
    const ScalarType dtype = trace.window(sighting.value).dtype;
    for (VersionId id = trace.values[sighting.value].version; id; id = trace.versions[id].parent) {
        const Version& version = trace.versions[id];
        for (const ValueId result :
             version.step ? trace.results(version.step) : std::span<const ValueId>()) {
            const Window& window = trace.window(result);
            if (trace.values[result].version != id) {
                continue;
            }
            if (!sighting.offset || window.dtype != dtype) {
                return {result};
            }
            if (auto index = index_at(window, *sighting.offset)) {
                return {result, std::move(index)};
            }
        }
    }
    return {};
}

/// For `where` and `masked_fill`, whether the element at `index` was not taken from `argument`.
bool is_unselected(const TraceFile& file, StepId step, const std::vector<ElementSource>& sources,
                   const Argument& argument) {
    const Call& call = file.trace().call(step);
    const Argument* condition = call.find("condition");
    const Argument* chooser = condition != nullptr ? condition : call.find("mask");
    const Slot* slot = chooser != nullptr ? chooser->value.as<Slot>() : nullptr;
    const auto source =
        std::ranges::find(sources, slot != nullptr ? slot->index : -1, &ElementSource::slot);
    if (source == sources.end() || source->window.numel() != 1) {
        return false;
    }
    const ValueId operand = file.trace().operands(step)[slot->index];
    const auto flag = file.read(file.trace().values[operand].version, source->window);
    const bool takes_self = flag && (to_doubles(*flag).front() != 0) == (condition != nullptr);
    return flag && takes_self != (argument.name == "self");
}

/// The most suspect number among those that the written element was computed from.
std::optional<Sighting> parent_of(const TraceFile& file, const Write& write) {
    const Trace& trace = file.trace();
    const StepId step = trace.values[write.result].step;
    const std::vector<ElementSource> sources = element_sources(trace, write.result, write.index);
    std::optional<Sighting> best;
    for_each_operand(trace.call(step), [&](std::size_t slot, const Argument& argument) {
        for (const ElementSource& source : sources) {
            if (source.slot != static_cast<std::int32_t>(slot) ||
                (best && std::isnan(best->number))) {
                continue;
            }
            for (const Sighting& each : search(file, trace.operands(step)[slot], source.window)) {
                if ((!best || suspicion(each.number) > suspicion(best->number)) &&
                    !is_unselected(file, step, sources, argument)) {
                    best = each;
                }
            }
        }
    });
    return best;
}

bool spells_out_minus_infinity(const Call& call) {
    return call.kind == StepKind::Constant ||
           std::ranges::any_of(call.arguments, [](const Argument& argument) {
               return argument.value == Literal(-kInfinity);
           });
}

std::optional<Birth> follow(const TraceFile& file, Sighting sighting) {
    const Trace& trace = file.trace();
    Birth birth{.seen = sighting.number};
    std::optional<Birth> became_nan;
    for (;;) {
        birth.born = sighting.number;
        const Write write = write_of(trace, sighting);
        if (!write.result) {
            birth.value = sighting.value;
            birth.element = sighting.offset
                                ? index_at(trace.window(sighting.value), *sighting.offset)
                                : std::nullopt;
            birth.is_from_outside = true;
            // A mask may be kept in a buffer or passed in.
            return sighting.number == -kInfinity && became_nan ? became_nan : birth;
        }
        birth.value = write.result;
        birth.element = write.index;
        birth.step = trace.values[write.result].step;
        const Call& call = trace.call(birth.step);
        if (call.traits.uninitialized) {
            return std::nullopt;
        }
        const std::optional<Sighting> parent = parent_of(file, write);
        if (!parent) {
            const bool is_literal = std::isinf(sighting.number) &&
                                    spells_out_minus_infinity(call) &&
                                    (sighting.number < 0 || !sighting.offset);
            return is_literal && became_nan ? became_nan : birth;
        }
        if (std::isnan(sighting.number) && !std::isnan(parent->number)) {
            became_nan = birth;
            became_nan->is_from_mask = true;
        }
        sighting = *parent;
    }
}

}  // namespace

std::vector<Birth> find_births(const TraceFile& file, ValueId value) {
    std::vector<Birth> births;
    for (const Sighting& sighting : search(file, value, file.trace().window(value))) {
        if (const std::optional<Birth> birth = follow(file, sighting)) {
            births.push_back(*birth);
        }
    }
    return births;
}

}  // namespace traceglass
