#include "core/analysis/cause.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include <fmt/core.h>

#include "core/ops/labels.h"
#include "core/tensor/elements.h"

namespace traceglass {
namespace {

/// Bounds the reading of contents, which would otherwise grow with entries times escapes.
constexpr int kMostComparisons = 256;

/// Where data came into the trace.
struct Entry {
    ValueId value;
    StepId step;
    bool is_captured = false;  ///< It was met as an operand, and no step brought it in.
};

std::optional<double> number_in(const Literal& literal) {
    if (const auto* integer = literal.as<std::int64_t>()) {
        return static_cast<double>(*integer);
    }
    const auto* real = literal.as<double>();
    return real != nullptr ? std::optional(*real) : std::nullopt;
}

/// Zeros and ones turn up everywhere, so their match proves nothing.
bool is_distinctive(double number) {
    return number != 0 && std::abs(number) != 1;
}

/// Whether a number could have become `after` by passing through Python and a float32 tensor.
bool is_same_number(double before, double after) {
    return before == after || static_cast<float>(before) == after ||
           (std::isnan(before) && std::isnan(after));
}

class CauseFinder {
public:
    CauseFinder(const Subject& subject, const BackwardSlice& slice)
        : subject_(subject), trace_(subject.trace), slice_(slice) {
        const auto wipe = std::ranges::find_if(
            slice.steps, [&](StepId step) { return subject.dependence.wipes[step]; });
        wipe_ = wipe == slice.steps.end() ? StepId() : *wipe;
        for (const StepId step : slice.steps) {
            const StepKind kind = trace_.call(step).kind;
            if (kind == StepKind::Constant || kind == StepKind::ExternalWrite) {
                entries_.push_back({trace_.results(step).front(), step});
            }
        }
        for (const OutsideUse& use : slice.outside) {
            if (!subject.dependence.sets.has(subject.dependence.sources[use.value],
                                             Depends::Parameter)) {
                entries_.push_back({use.value, use.step, true});
            }
        }
        // The bulk of the data is likelier to be what matters than a stray scale or index.
        std::ranges::stable_sort(entries_, std::greater(), [&](const Entry& entry) {
            return trace_.window(entry.value).numel();
        });
    }

    std::optional<Cause> find() {
        using Rule = std::optional<Cause> (CauseFinder::*)();
        for (const Rule rule :
             {&CauseFinder::by_address, &CauseFinder::by_contents, &CauseFinder::by_number,
              &CauseFinder::by_entry, &CauseFinder::overwrite, &CauseFinder::captured,
              &CauseFinder::by_order}) {
            if (auto cause = (this->*rule)()) {
                return cause;
            }
        }
        return std::nullopt;
    }

private:
    /// The escapes before `step`, or all if it is none, latest first.
    auto escapes_before(StepId step) const {
        const auto& all = subject_.escapes;
        const auto end = step ? std::ranges::lower_bound(all, step) : all.end();
        return std::ranges::subrange(std::make_reverse_iterator(end), all.rend());
    }

    Cause escape_cause(StepId escape, StepId entry, bool certain) const {
        const Call& call = trace_.call(escape);
        return {CauseKind::Escape, escape, entry, certain,
                call.kind == StepKind::Branch
                    ? fmt::format("it was probably chosen by a branch on {}", label(call))
                    : fmt::format("its data {}left the trace through {}",
                                  certain ? "" : "probably ", label(call))};
    }

    std::optional<Cause> by_address() {
        for (const Entry& entry : entries_) {
            const StepId escape = trace_.version(entry.value).escape;
            if (escape && std::ranges::binary_search(subject_.escapes, escape)) {
                return escape_cause(escape, entry.step, true);
            }
        }
        return std::nullopt;
    }

    std::vector<double> numbers_of(ValueId value) const {
        const auto tensor = subject_.file.read(value);
        return tensor ? to_doubles(*tensor) : std::vector<double>();
    }

    std::optional<Cause> by_contents() {
        int budget = kMostComparisons;
        for (const Entry& entry : entries_) {
            std::vector<double> entered;
            for (const StepId escape : escapes_before(entry.step)) {
                const ValueId left = trace_.operands(escape).front();
                if (trace_.call(escape).kind != StepKind::Escape ||
                    trace_.window(left).numel() != trace_.window(entry.value).numel()) {
                    continue;
                }
                if (--budget < 0) {
                    return std::nullopt;
                }
                if (entered.empty()) {
                    entered = numbers_of(entry.value);
                }
                if (!entered.empty() &&
                    std::ranges::equal(numbers_of(left), entered, is_same_number)) {
                    const bool certain =
                        entered.size() > 2 || std::ranges::any_of(entered, is_distinctive);
                    return escape_cause(escape, entry.step, certain);
                }
            }
        }
        return std::nullopt;
    }

    /// A number that left the trace and came back as an argument that stands for data.
    std::optional<Cause> by_number() {
        constexpr auto kDataArguments = std::to_array<std::string_view>(
            {"self", "other", "value", "fill_value", "s", "start", "end", "min", "max", "alpha"});
        for (const StepId step : slice_.steps) {
            for (const Argument& argument : trace_.call(step).arguments) {
                const auto number = number_in(argument.value);
                if (!number || !is_distinctive(*number) ||
                    std::ranges::count(kDataArguments, argument.name) == 0) {
                    continue;
                }
                for (const StepId escape :
                     escapes_before(step) | std::views::take(kMostComparisons)) {
                    if (number_in(trace_.call(escape).returned) == number) {
                        return escape_cause(escape, step, true);
                    }
                }
            }
        }
        return std::nullopt;
    }

    /// Whether any step of the slice has an argument through which a number could have come back.
    bool takes_numbers() const {
        return std::ranges::any_of(slice_.steps, [&](StepId step) {
            return std::ranges::any_of(trace_.call(step).arguments, [](const Argument& argument) {
                return number_in(argument.value) ||
                       (argument.value.as<LiteralList>() != nullptr && !has_tensors(argument));
            });
        });
    }

    /// The latest escape before `step`, or failing that the latest branch.
    std::optional<Cause> latest_escape(StepId step, StepId entry) const {
        const auto earlier = escapes_before(step);
        const auto escape = std::ranges::find_if(earlier, [&](StepId each) {
            return trace_.call(each).kind == StepKind::Escape && !is_saving(trace_.call(each));
        });
        if (escape != earlier.end() && (entry || takes_numbers())) {
            return escape_cause(*escape, entry, false);
        }
        if (!earlier.empty() && trace_.call(earlier.front()).kind == StepKind::Branch && !wipe_ &&
            !has_captured()) {
            return escape_cause(earlier.front(), entry, false);
        }
        return std::nullopt;
    }

    std::optional<Cause> by_entry() {
        for (const Entry& entry : entries_) {
            // `y[:] = 0` makes a tensor of its literal on the way to the overwrite.
            const bool is_literal = entry.is_captured || (wipe_ && trace_.steps[entry.step].frame ==
                                                                       trace_.steps[wipe_].frame);
            if (auto cause = is_literal ? std::nullopt : latest_escape(entry.step, entry.step)) {
                return cause;
            }
        }
        return std::nullopt;
    }

    std::optional<Cause> overwrite() {
        if (!wipe_) {
            return std::nullopt;
        }
        return Cause{.kind = CauseKind::Overwrite,
                     .step = wipe_,
                     .message = fmt::format("{} overwrote data that depended on the inputs",
                                            label(trace_.call(wipe_)))};
    }

    bool has_captured() const { return std::ranges::any_of(entries_, &Entry::is_captured); }

    std::optional<Cause> captured() {
        const auto entry = std::ranges::find_if(entries_, &Entry::is_captured);
        if (entry == entries_.end()) {
            return std::nullopt;
        }
        return Cause{.kind = CauseKind::Captured,
                     .step = entry->step,
                     .message = fmt::format("it {} a captured {} that is not an input",
                                            slice_.steps.empty() ? "is" : "comes from",
                                            type_name(trace_.window(entry->value)))};
    }

    std::optional<Cause> by_order() {
        return slice_.steps.empty() ? std::nullopt : latest_escape(slice_.steps.front(), {});
    }

    const Subject& subject_;
    const Trace& trace_;
    const BackwardSlice& slice_;
    StepId wipe_;
    std::vector<Entry> entries_;
};

}  // namespace

std::optional<Cause> find_cause(const Subject& subject, const BackwardSlice& slice) {
    return CauseFinder(subject, slice).find();
}

}  // namespace traceglass
