#include "core/engine/explicit_trace.h"

#include <algorithm>
#include <ostream>

#include "core/engine/extraction.h"
#include "core/ops/listing.h"
#include "core/rewrite/write_trace.h"
#include "core/store/trace_file.h"
#include "core/tensor/error.h"
#include "core/tensor/printing.h"

namespace traceglass {
namespace {

void check_inputs(const Trace& trace, std::span<const ValueId> placeholders,
                  std::span<const Tensor> inputs) {
    if (inputs.size() != placeholders.size()) {
        throw Error("the trace takes {}, but was given {}",
                    count_text(std::ssize(placeholders), "input"), inputs.size());
    }
    for (std::size_t place = 0; place < inputs.size(); ++place) {
        const Window& wanted = trace.window(placeholders[place]);
        const Tensor& input = inputs[place];
        if (!input.defined() || input.dtype() != wanted.dtype || input.sizes() != wanted.sizes) {
            throw Error("the input {} of the trace must be a {}, not a {}",
                        ValueNames(trace).name(placeholders[place]), type_name(wanted),
                        input.defined() ? type_name(input.window()) : input.toString());
        }
    }
}

// Whether each value comes from the inputs and constants through operators alone.
bool is_explicit(const Trace& trace) {
    Table<VersionId, int> uses_as_input(trace.versions.size());
    for (const Binding& binding : trace.bindings) {
        const Version& version = trace.version(binding.value);
        if (binding.role == Role::Input) {
            if (version.step || !covers_storage(trace.window(binding.value), version.size)) {
                return false;
            }
            ++uses_as_input[trace.values[binding.value].version];
        }
    }
    for (VersionId version(0); trace.versions.contains(version); ++version.index) {
        if (!trace.versions[version].step && uses_as_input[version] != 1) {
            return false;
        }
    }
    for (StepId step(0); trace.steps.contains(step); ++step.index) {
        const StepKind kind = trace.call(step).kind;
        if (kind != StepKind::Operator &&
            (kind != StepKind::Constant || trace.results(step).size() != 1)) {
            return false;
        }
    }
    return trace.run.ending == Ending::Returned;
}

std::shared_ptr<Storage> read_constant(const TraceFile& file, ValueId value) {
    const Tensor contents = file.require(value, fmt::format("the constant %{}", value.index));
    auto storage = std::make_shared<Storage>(file.trace().version(value).size);
    kernels::copy({storage, file.trace().window(value)}, contents);
    return storage;
}

}  // namespace

ExplicitTrace::ExplicitTrace(engine::Program program)
    : program_(std::make_shared<const engine::Program>(std::move(program))) {}

ExplicitTrace ExplicitTrace::open(const std::filesystem::path& path) {
    const TraceFile file(path);
    if (!is_explicit(file.trace())) {
        throw Error(
            "{} is not an explicit trace, since it holds more than inputs, constants and "
            "operators; run it with `traceglass replay`",
            path.string());
    }
    std::vector<std::shared_ptr<Storage>> constants;
    for (const ValueId value : engine::constants_of(file.trace())) {
        constants.push_back(read_constant(file, value));
    }
    return ExplicitTrace({file.trace(), std::move(constants), all_source(file)});
}

void ExplicitTrace::save(const std::filesystem::path& path) const {
    Table<VersionId, std::shared_ptr<Storage>> storages(trace().versions.size());
    auto next = program_->constants().begin();
    for (const ValueId value : program_->constant_values()) {
        storages[trace().values[value].version] = *next++;
    }
    write_trace(path, trace(), program_->source(), [&](ValueId value) {
        const std::shared_ptr<Storage>& storage = storages[trace().values[value].version];
        return storage ? Contents(Tensor(storage, trace().window(value))) : Contents();
    });
}

std::vector<Tensor> ExplicitTrace::operator()(const std::vector<Tensor>& inputs) const {
    check_inputs(trace(), program_->inputs(), inputs);
    const auto is_lazy = [](const Tensor& input) { return input.storage()->is_deferred(); };
    const auto is_random = [](const Call& call) { return call.traits.random; };
    const bool runs_now = engine::is_deferring() && std::ranges::none_of(inputs, is_lazy) &&
                          std::ranges::none_of(trace().calls, is_random);
    const engine::ModeChange mode(runs_now ? engine::Mode::Unrecorded : engine::mode());
    return program_->run(inputs);
}

const Trace& ExplicitTrace::trace() const {
    return program_->trace();
}

const std::vector<ValueId>& ExplicitTrace::inputs() const {
    return program_->inputs();
}

const std::vector<ValueId>& ExplicitTrace::outputs() const {
    return program_->outputs();
}

std::int64_t ExplicitTrace::node_count() const {
    return std::ssize(inputs()) + trace().steps.size();
}

std::ostream& operator<<(std::ostream& out, const ExplicitTrace& trace) {
    write_listing(out, trace.trace());
    auto next = trace.program().constants().begin();
    for (const ValueId value : trace.program().constant_values()) {
        out << fmt::format("constant %{} = {}\n", value.index,
                           tensor_preview({*next++, trace.trace().window(value)}));
    }
    return out;
}

ExplicitTrace engine::extract(std::span<const InputType> types,
                              const std::function<Returned(const std::vector<Tensor>&)>& function) {
    Extraction extraction;
    std::vector<Tensor> placeholders;
    std::vector<std::string> names;
    for (const InputType& type : types) {
        if (!type.name.empty() && std::ranges::count(names, type.name) > 0) {
            throw Error("extract_trace: two inputs are named `{}`", type.name);
        }
        placeholders.push_back(
            extraction.add_placeholder(Window::contiguous(type.dtype, type.sizes)));
        names.push_back(type.name);
    }
    const Returned returned = function(placeholders);
    for (std::size_t place = 0; place < returned.tensors.size(); ++place) {
        if (!returned.tensors[place].defined()) {
            throw Error("extract_trace: {} is an undefined tensor", returned.paths[place]);
        }
        names.push_back(returned.paths[place]);
    }
    return ExplicitTrace(extraction.finish(returned.tensors, names));
}

}  // namespace traceglass
