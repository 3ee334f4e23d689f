#include "core/kernels/kernels.h"

#include <algorithm>
#include <new>

#include "core/kernels/array/dtypes.h"
#include "core/kernels/array/shapes.h"
#include "core/kernels/dispatch/lists.h"
#include "core/kernels/dispatch/overloads.h"

namespace traceglass::kernels {
namespace {

const Window* window_of(const Tensor& tensor) {
    return tensor.defined() ? &tensor.window() : nullptr;
}

const Window* window_of(const Window* window) {
    return window;
}

// Null if the call names an operand that was not given.
template <typename Operand>
const Window* window_in(std::span<const Operand> operands, Slot slot) {
    const bool given = slot.index >= 0 && slot.index < std::ssize(operands);
    return given ? window_of(operands[slot.index]) : nullptr;
}

// `aten::mm(self: CPUFloatType{2,3}, mat2: CPUFloatType{4,5})`.
template <typename Operand>
std::string describe(const Call& call, std::span<const Operand> operands) {
    constexpr std::size_t kMostShown = 12;
    std::string list;
    for_each_operand(call, [&](std::size_t position, const Argument& argument) {
        const Window* window = window_in(operands, Slot{static_cast<std::int32_t>(position)});
        if (position < kMostShown) {
            list += fmt::format("{}{}: {}", list.empty() ? "" : ", ", argument.name,
                                window != nullptr ? type_name(*window) : "UndefinedType");
        } else if (position == kMostShown) {
            list += ", ...";
        }
    });
    return list.empty() ? call.op : fmt::format("{}({})", call.op, list);
}

template <typename Operand>
bool all_usable(std::span<const Operand> operands) {
    return std::ranges::all_of(operands, [](const Operand& operand) {
        return window_of(operand) != nullptr && is_usable(*window_of(operand));
    });
}

// Calls `body`, and puts the operator and its operands in front of any error.
template <typename Operand, typename Body>
auto guarded(const Call& call, const Overload& overload, std::span<const Operand> operands,
             const Body& body) {
    try {
        if (overload.operand_count > operands.size() || !all_usable(operands)) {
            for_each_operand(call, [&](std::size_t position, const Argument& argument) {
                const Window* window =
                    window_in(operands, Slot{static_cast<std::int32_t>(position)});
                require(window != nullptr, "{} is an undefined tensor", argument.name);
                require(is_usable(*window), "the engine does not compute on tensors like {}",
                        argument.name);
            });
        }
        require(overload.definition != nullptr, "the engine has no kernel for these arguments");
        return body();
    } catch (const Error& error) {
        throw Error("{}: {}", describe(call, operands), error.what());
    } catch (const std::bad_alloc&) {
        throw Error("{}: there is not enough memory", describe(call, operands));
    } catch (const std::length_error&) {
        throw Error("{}: there is not enough memory", describe(call, operands));
    }
}

Returns invoke(const Overload& overload, const Operands& operands) {
    const Definition& definition = *overload.definition;
    Returns returns = definition.kernel({definition.parameters, overload.binding, operands});
    const std::size_t destinations = overload.binding.destinations.size();
    require(destinations == 0 || destinations == returns.arrays.size(),
            "it has {} results, but {} destinations", returns.arrays.size(), destinations);
    // A kernel may hand back an operand that it had no need to change, or a view to be copied.
    for (Array& result : returns.arrays) {
        if (result.is_number() ||
            (result.is_operand() && destinations == 0 && !overload.keeps_views)) {
            result = full(result.dtype, result.sizes, result);
        }
    }
    return returns;
}

Returns invoke_without_elements(const Overload& overload, std::span<const Window* const> operands) {
    const Inference inference;
    return invoke(overload, [&](Slot slot) { return Array(*operands[slot.index], nullptr, true); });
}

// The window that `destination` has once `result` is in it.
Window written_window(const Overload& overload, const Window& destination, const Array& result) {
    if (overload.keeps_views) {
        return result;
    }
    require(can_cast(result.dtype, destination.dtype), "a result of dtype {} cannot be cast to {}",
            scalar_name(result.dtype), scalar_name(destination.dtype));
    if (destination.sizes == result.sizes) {
        return destination;
    }
    if (overload.binding.in_place) {
        throw Error("a result of sizes {} cannot be written in place to sizes {}",
                    list_text(result.sizes), list_text(destination.sizes));
    }
    Window resized = window_like(destination.dtype, result);
    resized.offset = destination.offset;
    return resized;
}

void write(const Overload& overload, const Tensor& destination, const Array& result) {
    if (result.storage() == destination.storage() && result == destination.window()) {
        return;
    }
    destination.set_window(written_window(overload, destination.window(), result));
    if (!overload.keeps_views) {
        assign(Array(destination), result);
    }
}

// The results of a `_foreach_` call, which has none if it writes to its arguments.
template <typename ResultsOf>
auto results_of_each(const Call& call, const std::vector<Call>& calls,
                     const ResultsOf& results_of) {
    decltype(results_of(call)) all;
    for (const Call& one : calls) {
        const auto results = results_of(one);
        if (!call.op.ends_with('_') && call.find("out") == nullptr) {
            all.insert(all.end(), results.begin(), results.end());
        }
    }
    return all;
}

Results run_overload(const Call& call, const Overload& overload, std::span<const Tensor> operands) {
    if (const auto calls = overload.definition != nullptr ? std::nullopt : split_list_call(call)) {
        return {results_of_each(call, *calls,
                                [&](const Call& one) { return run(one, operands).tensors; })};
    }
    return guarded(call, overload, operands, [&] {
        Returns returns = invoke(overload, [&](Slot slot) { return Array(operands[slot.index]); });
        const Destinations& destinations = overload.binding.destinations;
        Results results{.returned = std::move(returns.literal),
                        .partial = overload.definition->partial};
        results.tensors.reserve(returns.arrays.size());
        for (std::size_t i = 0; i < returns.arrays.size(); ++i) {
            if (destinations.empty()) {
                results.tensors.emplace_back(returns.arrays[i].storage(), returns.arrays[i]);
            } else {
                results.tensors.push_back(operands[destinations[i].index]);
                write(overload, results.tensors.back(), returns.arrays[i]);
            }
        }
        return results;
    });
}

}  // namespace

bool supports(const Call& call, std::span<const Window* const> operands) {
    if (const auto calls = split_list_call(call)) {
        return std::ranges::all_of(*calls,
                                   [&](const Call& one) { return supports(one, operands); });
    }
    const Overload overload = find_overload(call);
    if (overload.definition == nullptr || overload.operand_count > operands.size() ||
        !all_usable(operands)) {
        return false;
    }
    if (overload.definition->limits.empty()) {
        return true;
    }
    try {
        invoke_without_elements(overload, operands);
    } catch (const std::exception& error) {
        return dynamic_cast<const Refusal*>(&error) == nullptr;
    }
    return true;
}

Results run(const Call& call, std::span<const Tensor> operands) {
    return run_overload(call, find_overload(call), operands);
}

Prepared::Prepared(const Call& call)
    : call_(&call), overload_(std::make_shared<Overload>(find_overload(call))) {}

Results Prepared::run(std::span<const Tensor> operands) const {
    return run_overload(*call_, *overload_, operands);
}

std::vector<Window> infer(const Call& call, std::span<const Window* const> operands) {
    if (const auto calls = split_list_call(call)) {
        return results_of_each(call, *calls, [&](const Call& one) { return infer(one, operands); });
    }
    const Overload overload = find_overload(call);
    return guarded(call, overload, operands, [&] {
        const Returns returns = invoke_without_elements(overload, operands);
        const Destinations& destinations = overload.binding.destinations;
        std::vector<Window> windows(returns.arrays.begin(), returns.arrays.end());
        for (std::size_t i = 0; i < destinations.size(); ++i) {
            windows[i] =
                written_window(overload, *operands[destinations[i].index], returns.arrays[i]);
        }
        return windows;
    });
}

std::vector<Listing> list_operators() {
    return Table::instance().list();
}

void copy(const Tensor& destination, const Tensor& source) {
    for (const Tensor* tensor : {&destination, &source}) {
        require(is_computable(tensor->dtype()), "the engine does not compute on the dtype {}",
                scalar_name(tensor->dtype()));
    }
    assign(Array(destination), Array(source));
}

}  // namespace traceglass::kernels
