#include "core/replay/machine.h"

#include <algorithm>
#include <cmath>

#include "core/kernels/kernels.h"
#include "core/ops/labels.h"
#include "core/replay/tolerance.h"
#include "core/tensor/elements.h"
#include "core/tensor/error.h"
#include "core/tensor/printing.h"

namespace traceglass {
namespace {

/// What a method such as `item` or `__bool__` gives for `tensor`, in the type of `recorded`.
Literal convert_like(const Literal& recorded, const Tensor& tensor) {
    const Element element = element_at(tensor, Dims(tensor.rank(), 0));
    const double real = to_double(element);
    if (recorded.as<bool>() != nullptr) {
        return real != 0;
    }
    if (recorded.as<std::int64_t>() == nullptr) {
        const auto* complex = std::get_if<std::complex<double>>(&element);
        return complex != nullptr ? Literal(*complex) : Literal(real);
    }
    if (const auto* integer = std::get_if<std::int64_t>(&element)) {
        return *integer;
    }
    return std::abs(real) < 0x1p63 ? Literal(static_cast<std::int64_t>(real)) : Literal(real);
}

std::string departure_between(const Literal& recorded, const Literal& now) {
    return recorded == now ? std::string()
                           : fmt::format("gave {}, and now gives {}", literal_text(recorded),
                                         literal_text(now));
}

/// Sizes leave a trace unseen, as through `len`, so other sizes are like a broken escape.
std::string resizing(const Trace& trace, StepId step, std::span<const Tensor> results) {
    for (std::size_t i = 0; i < results.size(); ++i) {
        const Window& recorded = trace.window(trace.results(step)[i]);
        if (results[i].defined() && results[i].sizes() != recorded.sizes) {
            return fmt::format(
                "gave a {}, and now gives a {}; the program may have used its sizes as numbers",
                type_name(recorded), type_name(results[i].window()));
        }
    }
    return {};
}

}  // namespace

Standing Machine::standing_of_operands(StepId step) const {
    Standing worst = Standing::AsRecorded;
    if (memory_.is_all_as_recorded()) {
        return worst;
    }
    for_each_operand(trace_.call(step), [&](std::size_t slot, const Argument& argument) {
        const Standing standing = memory_.standing(trace_.operands(step)[slot]);
        if (is_read(argument.access) || standing == Standing::Reshaped) {
            worst = std::max(worst, standing);
        }
    });
    return worst;
}

bool Machine::operands_equal_recording(StepId step) {
    return std::ranges::all_of(trace_.operands(step), [&](ValueId operand) {
        if (memory_.standing(operand) == Standing::AsRecorded) {
            return true;
        }
        const Tensor now = memory_.get(operand, true);
        const std::optional<Tensor> recorded = memory_.read_recorded(operand);
        return now.defined() && recorded && is_identical(now, *recorded);
    });
}

bool Machine::gather_operands(StepId step) {
    operands_.clear();
    for_each_operand(trace_.call(step), [&](std::size_t slot, const Argument& argument) {
        operands_.push_back(memory_.get(trace_.operands(step)[slot], is_read(argument.access)));
    });
    return std::ranges::all_of(operands_, &Tensor::defined);
}

const kernels::Prepared* Machine::kernel_for(StepId step) {
    auto found = kernels_.find(trace_.steps[step].call);
    if (found == kernels_.end()) {
        found =
            kernels_.emplace(trace_.steps[step].call, Kernel{kernels::Prepared(trace_.call(step))})
                .first;
    }
    Kernel& kernel = found->second;
    const auto window_of = [&](ValueId value) { return trace_.values[value].window; };
    if (!kernel.supported ||
        !std::ranges::equal(trace_.operands(step), trace_.operands(kernel.supported), {}, window_of,
                            window_of)) {
        std::vector<const Window*> windows;
        for (const ValueId operand : trace_.operands(step)) {
            windows.push_back(&trace_.window(operand));
        }
        if (!kernels::supports(trace_.call(step), windows)) {
            return nullptr;
        }
        kernel.supported = step;
    }
    return &kernel.prepared;
}

Execution Machine::give_up(StepId step, std::string reason) {
    for (const ValueId result : trace_.results(step)) {
        const bool is_made = trace_.version(result).step == step;
        if (is_made || memory_.standing(result) == Standing::Reshaped) {
            memory_.mark(result, Standing::Unavailable);
        }
    }
    return {.outcome = Outcome::Unavailable, .reason = std::move(reason)};
}

Execution Machine::reuse(StepId step, Standing standing, std::string reason) {
    if (standing != Standing::AsRecorded && !operands_equal_recording(step)) {
        return give_up(step, reason + ", and its operands have changed");
    }
    for (const ValueId result : trace_.results(step)) {
        // A result that cannot be held, such as a sparse one, is still as recorded.
        if (trace_.version(result).step == step && trace_.window(result).is_addressable() &&
            !memory_.restore(result)) {
            return give_up(step, reason + ", and its result was not recorded");
        }
    }
    return {.outcome = Outcome::Reused, .reason = std::move(reason)};
}

Execution Machine::compute(StepId step, Standing standing, const kernels::Prepared& kernel) {
    const Call& call = trace_.call(step);
    if (!gather_operands(step)) {
        return reuse(step, standing, "its operands were not recorded");
    }
    kernels::Results computed;
    try {
        computed = kernel.run(operands_);
    } catch (const Error& error) {
        if (!call.error.empty()) {
            return {.ran_kernel = true};
        }
        Execution failed = standing == Standing::AsRecorded ? reuse(step, standing, error.what())
                                                            : give_up(step, error.what());
        failed.departure = standing == Standing::AsRecorded ? error.what() : "";
        return failed;
    }
    if (!call.error.empty()) {
        return {.ran_kernel = true, .departure = "raised, and now does not"};
    }

    if (!keep_results(step, standing, computed)) {
        Execution failed = reuse(step, standing, "the engine's results are of other types");
        failed.departure = "the engine's results are of other types than the recorded ones";
        return failed;
    }
    if (standing == Standing::Changed || call.traits.dynamic_shape) {
        if (std::string departure = resizing(trace_, step, computed.tensors); !departure.empty()) {
            return {.ran_kernel = true, .resized = true, .departure = std::move(departure)};
        }
    }
    return {.ran_kernel = true,
            .departure =
                call.returned.is_none() ? "" : departure_between(call.returned, computed.returned)};
}

/// Keeps nothing, and returns false, if the tensors do not fit the step's recorded results.
bool Machine::keep_results(StepId step, Standing standing, kernels::Results& computed) {
    std::vector<Tensor>& tensors = computed.tensors;
    const std::span<const ValueId> results = trace_.results(step);
    const std::ptrdiff_t returned = std::ssize(tensors);
    // What it wrote without returning it follows what it returned.
    for_each_operand(trace_.call(step), [&](std::size_t slot, const Argument& argument) {
        if (is_written(argument.access) &&
            std::ranges::count(tensors, operands_[slot].identity(), &Tensor::identity) == 0) {
            tensors.push_back(operands_[slot]);
        }
    });
    if (computed.partial && tensors.size() < results.size()) {
        tensors.insert(tensors.begin() + returned, results.size() - tensors.size(), Tensor());
    }
    const auto fits = [&](const Tensor& tensor, ValueId result) {
        const Window& recorded = trace_.window(result);
        return !tensor.defined() ||
               (tensor.dtype() == recorded.dtype && recorded.is_addressable() &&
                (standing != Standing::AsRecorded || tensor.sizes() == recorded.sizes));
    };
    if (!std::ranges::equal(tensors, results, fits)) {
        return false;
    }
    for (std::size_t i = 0; i < results.size(); ++i) {
        const Tensor& tensor = tensors[i];
        const Version& version = trace_.version(results[i]);
        if (!tensor.defined()) {
            // A backend's private result holds only for the recorded operands.
            if (version.step == step &&
                (standing != Standing::AsRecorded || !memory_.restore(results[i]))) {
                memory_.mark(results[i], Standing::Unavailable);
            }
        } else if (version.step == step || standing == Standing::Reshaped) {
            // The engine may return a view where PyTorch made a copy.
            const bool needs_copy =
                version.step == step && !version.parent &&
                std::ranges::count(operands_, tensor.storage(), &Tensor::storage) > 0;
            memory_.put(results[i], needs_copy ? contiguous_copy(tensor) : tensor,
                        std::min(standing, Standing::Changed));
        }
    }
    return true;
}

Execution Machine::escape(StepId step, Standing standing) {
    const Call& call = trace_.call(step);
    if (standing == Standing::AsRecorded || operands_equal_recording(step)) {
        return {};
    }
    if (!gather_operands(step)) {
        return give_up(step, "its operands were not recorded");
    }
    const Tensor& now = operands_.front();
    if (call.returned.is_none() || now.numel() != 1) {
        return {.departure = "now gives other data: " + tensor_preview(now)};
    }
    return {.departure = departure_between(call.returned, convert_like(call.returned, now))};
}

/// `native_dropout` draws and multiplies in one step, so its mask is applied to the new operand.
Execution Machine::drop_out(StepId step) {
    const ValueId mask = trace_.results(step).back();
    const Argument* p = trace_.call(step).find("p");
    const auto* probability = p != nullptr ? p->value.as<double>() : nullptr;
    if (probability == nullptr || !gather_operands(step) || !memory_.restore(mask)) {
        return give_up(step, "its draw was not recorded");
    }
    const auto multiply = [](std::vector<Tensor> factors, Literal other) {
        const Call call{.op = "aten::mul",
                        .arguments = {{"self", Slot{0}}, {"other", std::move(other)}}};
        return kernels::run(call, factors).tensors.front();
    };
    const Tensor kept = multiply({operands_.front(), memory_.get(mask, true)}, Slot{1});
    const double scale = *probability < 1 ? 1 / (1 - *probability) : 0.0;
    memory_.put(trace_.results(step).front(), multiply({kept}, scale), Standing::Changed);
    return {.outcome = Outcome::Reused, .reason = "it is random"};
}

Execution Machine::run(StepId step) {
    const Call& call = trace_.call(step);
    const Standing standing = standing_of_operands(step);
    const auto execute = [&]() -> Execution {
        if (standing == Standing::Unavailable) {
            return give_up(step, {});
        }
        // A view is its recorded window, and an allocation's contents are read if they are needed.
        if (standing != Standing::Reshaped && call.error.empty() &&
            (trace_.is_view(step) || call.traits.uninitialized)) {
            return {};
        }
        if (call.kind == StepKind::Constant) {
            const bool is_held = memory_.restore(trace_.results(step).front());
            return is_held ? Execution() : give_up(step, "its data was not recorded");
        }
        if (call.kind != StepKind::Operator && call.op.starts_with("Tensor.")) {
            // PyTorch tries conversions while it parses arguments. A wrong type is wrong for any
            // elements.
            return call.error.starts_with("TypeError") ? Execution() : escape(step, standing);
        }
        if (call.kind == StepKind::Raise || call.kind == StepKind::ExternalWrite) {
            return reuse(step, standing, "it ran outside any operator");
        }
        if (call.traits.random) {
            const bool is_dropout = call.op == "aten::native_dropout" && call.error.empty();
            return is_dropout && standing == Standing::Changed
                       ? drop_out(step)
                       : reuse(step, standing, "it is random");
        }
        if (const kernels::Prepared* kernel = kernel_for(step)) {
            return compute(step, standing, *kernel);
        }
        return reuse(step, standing, "the engine has no kernel for " + qualified_name(call));
    };
    Execution execution = execute();
    execution.follows_change = standing != Standing::AsRecorded;
    operands_.clear();
    return execution;
}

}  // namespace traceglass
