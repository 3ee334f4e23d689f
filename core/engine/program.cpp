#include "core/engine/program.h"

#include <utility>

#include "core/engine/data.h"
#include "core/engine/dispatch.h"
#include "core/engine/movement.h"
#include "core/engine/session.h"

namespace traceglass::engine {
namespace {

bool lies_as(const Tensor& tensor, const Window& window) {
    const Window& own = tensor.window();
    return own == window ||
           (own.dtype == window.dtype && own.sizes == window.sizes && own.offset == window.offset &&
            own.is_contiguous() && window.is_contiguous());
}

// A copy of `tensor` with the strides of `window`, which covers its storage.
Tensor laid_out(const Tensor& tensor, const Window& window) {
    if (window.is_contiguous()) {
        return clone(tensor, MemoryFormat::Contiguous);
    }
    return copy_(Op("empty_strided")
                     .with("size", window.sizes)
                     .with("stride", window.strides)
                     .options(window.dtype)
                     .run(),
                 tensor);
}

}  // namespace

std::vector<ValueId> constants_of(const Trace& trace) {
    std::vector<ValueId> constants;
    for (StepId step(0); trace.steps.contains(step); ++step.index) {
        if (trace.call(step).kind == StepKind::Constant) {
            constants.push_back(trace.results(step).front());
        }
    }
    return constants;
}

Program::Program(Trace trace, std::vector<std::shared_ptr<Storage>> constants,
                 std::vector<SourceLine> source)
    : trace_(std::move(trace)),
      constants_(std::move(constants)),
      source_(std::move(source)),
      constant_values_(constants_of(trace_)),
      last_use_(trace_.versions.size()),
      last_read_(trace_.values.size()),
      is_written_(trace_.versions.size()) {
    for (StepId step(0); trace_.steps.contains(step); ++step.index) {
        for (const ValueId operand : trace_.operands(step)) {
            last_use_[trace_.values[operand].version] = last_read_[operand] = step;
        }
    }
    for (const Version& version : trace_.versions) {
        if (version.parent) {
            is_written_[version.parent] = true;
        }
    }
    for (const Binding& binding : trace_.bindings) {
        if (binding.role == Role::Input) {
            inputs_.push_back(binding.value);
        } else if (binding.role == Role::Output) {
            outputs_.push_back(binding.value);
            last_use_[trace_.values[binding.value].version] = last_read_[binding.value] =
                StepId(trace_.steps.size());
        }
    }
}

std::vector<Tensor> Program::run(std::span<const Tensor> arguments) const {
    State state{decltype(State::storages)(trace_.versions.size()),
                decltype(State::handles)(trace_.values.size())};
    for (std::size_t position = 0; position < inputs_.size(); ++position) {
        const ValueId input = inputs_[position];
        const bool is_written = is_written_[trace_.values[input].version];
        keep(input,
             is_written ? laid_out(arguments[position], trace_.window(input)) : arguments[position],
             state);
    }
    auto next_constant = constants_.begin();
    for (StepId step(0); trace_.steps.contains(step); ++step.index) {
        if (trace_.call(step).kind == StepKind::Constant) {
            const ValueId result = trace_.results(step).front();
            keep(result, constant({(*next_constant++)->snapshot(), trace_.window(result)}), state);
        } else {
            run_step(step, state);
        }
    }
    std::vector<Tensor> results;
    results.reserve(outputs_.size());
    for (const ValueId output : outputs_) {
        results.push_back(tensor_of(output, state));
    }
    return results;
}

Tensor Program::tensor_of(ValueId value, const State& state) const {
    const Tensor& handle = state.handles[value];
    const std::shared_ptr<Storage>& storage = state.storages[trace_.values[value].version];
    if (!storage) {
        throw Error("the trace uses %{}, which none of its steps makes", value.index);
    }
    return handle.defined() && handle.storage() == storage && lies_as(handle, trace_.window(value))
               ? handle
               : Tensor(storage, trace_.window(value));
}

// Other values are windows on the same storage, so its elements must lie where the trace says.
void Program::keep(ValueId value, const Tensor& tensor, State& state) const {
    const VersionId version = trace_.values[value].version;
    if (!last_use_[version]) {
        return;
    }
    const Window& window = trace_.window(value);
    const bool is_view = state.storages[version] != nullptr;
    const Tensor handle = is_view || lies_as(tensor, window) ? tensor : laid_out(tensor, window);
    if (!is_view) {
        state.storages[version] = handle.storage();
    }
    if (last_read_[value]) {
        state.handles[value] = handle;
    }
}

void Program::run_step(StepId step, State& state) const {
    const Call& call = trace_.call(step);
    const std::span<const ValueId> values = trace_.operands(step);
    std::vector<Tensor> operands;
    operands.reserve(values.size());
    for (const ValueId value : values) {
        operands.push_back(tensor_of(value, state));
    }
    for_each_operand(call, [&](std::size_t slot, const Argument& argument) {
        const VersionId version = trace_.values[values[slot]].version;
        if (is_written(argument.access) && last_use_[version] > step) {
            state.storages[version] = state.storages[version]->snapshot();
        }
    });

    const std::vector<Tensor> results = dispatch(call, operands).tensors;
    if (results.size() < trace_.results(step).size()) {
        throw Error("{} has fewer results here than in the trace", call.op);
    }
    for (std::size_t position = 0; position < trace_.results(step).size(); ++position) {
        keep(trace_.results(step)[position], results[position], state);
    }
    for (const ValueId value : values) {
        if (last_read_[value] == step) {
            state.handles[value] = {};
        }
        if (const VersionId version = trace_.values[value].version; last_use_[version] == step) {
            state.storages[version].reset();
        }
    }
}

Trace bound_in_order(Slice slice) {
    Trace trace = std::move(slice.builder.trace());
    for (std::size_t place = 0; place < slice.inputs.size(); ++place) {
        trace.bindings.push_back(
            {Role::Input, fmt::format("args[{}]", place), slice.inputs[place].value, StepId(0)});
    }
    for (std::size_t place = 0; place < slice.outputs.size(); ++place) {
        trace.bindings.push_back({Role::Output,
                                  slice.outputs.size() == 1 ? "out" : fmt::format("out[{}]", place),
                                  slice.outputs[place], StepId(trace.steps.size())});
    }
    trace.run = {
        .title = "explicit trace", .producer = std::string(kProducer), .ending = Ending::Returned};
    return trace;
}

}  // namespace traceglass::engine
