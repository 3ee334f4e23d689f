#include "core/engine/dispatch.h"

#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/engine/data.h"
#include "core/engine/extraction.h"
#include "core/engine/session.h"
#include "core/ops/effects.h"
#include "core/ops/labels.h"
#include "core/tensor/elements.h"
#include "core/tensor/error.h"

namespace traceglass::engine {
namespace {

thread_local Mode thread_mode = Mode::Eager;

// The number as a tensor that gives the same result with `self`, or undefined if there is none.
Tensor as_constant(const Literal& number, ScalarType self) {
    const auto* real = number.as<double>();
    const auto* integer = number.as<std::int64_t>();
    if (!real && !integer) {
        return {};
    }
    const ScalarType dtype = real && !is_floating(self) ? ScalarType::Float
                             : self == ScalarType::Bool ? ScalarType::Long
                                                        : self;
    const Tensor exact = real ? tensor(*real) : tensor(*integer);
    Tensor converted = Tensor::allocate(dtype, {});
    kernels::copy(converted, exact);
    converted.storage()->set_literal(true);
    // Narrower dtypes compute with the number in more bits than they hold.
    const bool serves = dtype == ScalarType::Float || dtype == ScalarType::Double ||
                        to_double(element_at(converted, {})) == to_double(element_at(exact, {}));
    return serves ? converted : Tensor();
}

// A number that stands for a tensor, as in `x * 5`, becomes a constant, which can be promoted.
void make_number_constant(Call& call, std::vector<Tensor>& operands) {
    if (call.arguments.size() < 2 || call.arguments[1].name != "other" || operands.empty() ||
        (call.overload != "Tensor" && call.overload != "out")) {
        return;
    }
    const Tensor constant = as_constant(call.arguments[1].value, operands[0].dtype());
    if (!constant.defined()) {
        return;
    }
    operands.insert(operands.begin() + 1, constant);
    call.arguments[1].value = Slot{1};
    if (call.overload == "out") {
        call.arguments.back().value = Slot{2};
    }
}

}  // namespace

Mode mode() {
    return thread_mode;
}

Mode exchange_mode(Mode mode) {
    return std::exchange(thread_mode, mode);
}

bool is_deferring() {
    return thread_mode == Mode::Extracting || (thread_mode == Mode::Lazy && !Session::current());
}

Session* recording_session() {
    return thread_mode == Mode::Eager || thread_mode == Mode::Lazy ? Session::current() : nullptr;
}

kernels::Results dispatch(Call call, std::span<const Tensor> operands) {
    if (!is_deferring()) {
        return run_now(std::move(call), operands, run_kernel);
    }
    std::vector<const Window*> operand_windows;
    for (const Tensor& operand : operands) {
        operand_windows.push_back(&operand.window());
    }
    refine_effects(call, operand_windows);
    if (call.kind != StepKind::Operator || call.traits.dynamic_shape) {
        return run_kernel(call, operands);
    }
    const std::vector<Window> windows = kernels::infer(call, operand_windows);
    std::vector<Tensor> tensors(operands.begin(), operands.end());
    make_number_constant(call, tensors);
    Extraction* extraction = Extraction::current();
    return {extraction ? extraction->append(call, tensors, windows)
                       : PendingTrace::instance().append(call, tensors, windows, nullptr).results};
}

kernels::Results run_now(Call call, std::span<const Tensor> operands, const Compute& compute) {
    if (Session* session = recording_session()) {
        return session->record(std::move(call), operands, compute);
    }
    return compute(call, operands);
}

kernels::Results run_kernel(const Call& call, std::span<const Tensor> operands) {
    for_each_operand(call, [&](std::size_t position, const Argument& argument) {
        // Lazy operands are computed here, before the kernel starts its threads.
        Storage& storage = *operands[position].storage();
        storage.data();
        if (is_written(argument.access)) {
            storage.prepare_write();
        }
    });
    return kernels::run(call, operands);
}

void refuse(Call call, std::span<const Tensor> operands, std::string_view reason) {
    std::vector<std::string> types;
    for (const Tensor& operand : operands) {
        types.push_back(type_name(operand.window()));
    }
    const Error error("{}({}): {}", qualified_name(call), fmt::join(types, ", "), reason);
    if (Session* session = recording_session()) {
        session->record(std::move(call), operands,
                        [&](auto&&...) -> kernels::Results { throw Error(error); });
    }
    throw Error(error);
}

}  // namespace traceglass::engine
