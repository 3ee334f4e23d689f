#include "app/python/native/session.h"

#include <algorithm>

#include "core/trace/names.h"

namespace traceglass {
namespace {

/// Set while a step or a display runs on this thread, whose own steps are not the program's.
thread_local bool is_muted = false;

class Mute {
public:
    Mute() : was_muted_(std::exchange(is_muted, true)) {}
    Mute(const Mute&) = delete;
    Mute& operator=(const Mute&) = delete;
    ~Mute() { is_muted = was_muted_; }

private:
    bool was_muted_;
};

nb::object import(const char* name) {
    return nb::module_::import_(name);
}

nb::object call_with(nb::handle function, nb::handle args, nb::handle kwargs) {
    return checked(
        PyObject_Call(function.ptr(), args.ptr(), kwargs.is_none() ? nullptr : kwargs.ptr()));
}

template <typename Container>
auto span_of(const Container& items) {
    return std::span(items.data(), items.size());
}

/// Copies through PyTorch. The tensor is alive, since the recorder is still within the same call.
bool read_device(const LiveTensor& live, ByteRange range, std::byte* destination) {
    const Mute mute;
    try {
        const nb::handle tensor(static_cast<PyObject*>(const_cast<void*>(live.tensor)));
        import("traceglass._devices")
            .attr("copy_to_host")(
                tensor, range.begin,
                checked(PyMemoryView_FromMemory(reinterpret_cast<char*>(destination), range.size(),
                                                PyBUF_WRITE)));
        return true;
    } catch (const nb::python_error& error) {
        rethrow_interrupt(error);
        return false;
    }
}

std::string error_text(nb::handle error) {
    return to_text(import("traceglass._failure").attr("error_text")(error));
}

bool is_number(const Literal& literal) {
    return literal.as<bool>() != nullptr || literal.as<std::int64_t>() != nullptr ||
           literal.as<double>() != nullptr || literal.as<std::complex<double>>() != nullptr;
}

}  // namespace

Session::Session(const std::filesystem::path& path, const Run& run)
    : recorder_(path, run, read_device),
      reader_(import("torch"), recorder_),
      walker_(import("traceglass._source"), recorder_),
      gradients_(import("torch")) {}

const Schema& Session::schema_of(nb::handle func) {
    auto known = schemas_.find(func.ptr());
    if (known == schemas_.end()) {
        Schema schema(describe_operator_(func));
        known = schemas_.try_emplace(func.ptr(), nb::borrow(func), std::move(schema)).first;
    }
    return known->second.second;
}

void Session::name_state(Role role, std::string name, nb::handle tensor) {
    const auto [entry, is_new] = state_.try_emplace(tensor.ptr());
    const bool was_used = !is_new && entry->second.unbound_names.empty();
    entry->second.tensor = nb::borrow(tensor);
    entry->second.unbound_names.emplace_back(role, std::move(name));
    if (was_used) {
        bind_state(tensor, reader_.describe(tensor));
    }
}

void Session::bind_state(nb::handle tensor, const LiveTensor& live) {
    if (const auto entry = state_.find(tensor.ptr()); entry != state_.end()) {
        for (const auto& [role, name] : std::exchange(entry->second.unbound_names, {})) {
            recorder_.bind(role, name, live);
        }
    } else if (reader_.is_parameter(tensor) && !recorder_.knows_storage(live.storage)) {
        state_[tensor.ptr()].tensor = nb::borrow(tensor);
        recorder_.bind(Role::Parameter, std::string(kUnnamedParameter), live);
    }
}

void Session::watch_if_shared(const LiveTensor& live, bool may_be_alias) {
    if (recorder_.knows_storage(live.storage) || !TensorReader::is_borrowed(live)) {
        return;
    }
    // `to_dlpack` gives memory away unseen, which shows only when it comes back.
    for (const LiveTensor& owner :
         may_be_alias ? reader_.host_storages() : std::vector<LiveTensor>()) {
        if (recorder_.knows_storage(owner.storage) && std::less_equal()(owner.data, live.data) &&
            std::less_equal()(live.data + live.storage_size, owner.data + owner.storage_size)) {
            recorder_.note_alias(live, owner, walker_.current().frame);
            break;
        }
    }
    // Weights are often mapped from a file, and data sets are large: neither is worth a hash per
    // use.
    constexpr std::int64_t kLargestWatched = 16 << 20;
    if (live.storage_size <= kLargestWatched) {
        recorder_.expose(live, {});
    }
}

void Session::bind(Role role, const std::string& name, nb::handle tensor) {
    const LiveTensor live = reader_.describe(tensor);
    if (role == Role::Output) {
        bind_state(tensor, live);
    }
    watch_if_shared(live, role == Role::Output);
    recorder_.bind(role, name, live);
}

Session::LiveTensors Session::describe(const Handles& tensors) {
    LiveTensors described;
    for (const nb::handle tensor : tensors) {
        described.push_back(reader_.describe(tensor));
    }
    return described;
}

OpenStep Session::begin(Call call, const Handles& operands, const StackNode& node) {
    const LiveTensors live = describe(operands);
    for (std::size_t slot = 0; slot < live.size(); ++slot) {
        bind_state(operands[slot], live[slot]);
        watch_if_shared(live[slot], true);
    }
    return recorder_.begin_step(std::move(call), span_of(live), node.frame);
}

nb::object Session::run(OpenStep& step, nb::handle function, nb::handle args, nb::handle kwargs) {
    try {
        // The inside of a step, such as a custom operator's own use of NumPy, is not recorded.
        const Mute mute;
        return call_with(function, args, kwargs);
    } catch (const nb::python_error& error) {
        last_error_ = nb::borrow(error.value());
        last_failure_ = recorder_.fail_step(std::move(step), error_text(last_error_));
        throw;
    }
}

void Session::note_result(StackNode& node, nb::handle tensor) {
    latest_tensor_ = tensor.ptr();
    // A library's function returns what its last step made; of the user's own, that is not known.
    for (StackNode* at = &node; at != nullptr; at = at->is_library ? at->caller : nullptr) {
        at->result = recorder_.latest_result();
    }
}

nb::object Session::add_constant(const Schema& schema, nb::handle args, StackNode& node) {
    nb::object result = call_with(schema.run, args, nb::none());
    const LiveTensor live = reader_.describe(result);
    const bool is_shared = TensorReader::is_borrowed(live);
    Call call{.op = schema.op, .kind = StepKind::Constant};
    if (is_shared) {
        call.arguments.push_back({"shared", true});
    }
    recorder_.end_step(recorder_.begin_step(std::move(call), {}, node.frame), {&live, 1}, {});
    if (is_shared) {
        recorder_.expose(live, {});
    }
    note_result(node, result);
    return result;
}

void Session::classify(Call& call, const StackNode& node, const Handles& operands,
                       const Handles& returned) {
    // PyTorch checks arguments in its Python code, and in C++ on tensors that Python never sees.
    call.traits.internal = (call.kind == StepKind::Branch && node.is_torch) ||
                           (call.kind == StepKind::Escape && latest_node_ == &node &&
                            std::ranges::count(made_at_node_, operands[0].ptr()) > 0);
    if (std::exchange(latest_node_, &node) != &node || !returned.empty()) {
        made_at_node_.clear();
        for (const nb::handle tensor : returned) {
            made_at_node_.push_back(tensor.ptr());
        }
    }
    if (call.op == "aten::_local_scalar_dense" && call.returned.as<bool>() != nullptr &&
        !call.traits.internal) {
        call.kind = StepKind::Branch;
    }
    if (script_depth_ > 0) {
        // All of a script is one Python call, and it fills `torch.tensor(list)` without a step.
        made_at_node_.clear();
        call.traits.internal = false;
        call.traits.unseen = call.traits.uninitialized;
    }
}

nb::object Session::dispatch(nb::handle func, nb::handle args, nb::handle kwargs) {
    const Schema& schema = schema_of(func);
    if (is_muted || schema.is_transparent) {
        return call_with(schema.run, args, kwargs);
    }
    StackNode& node = walker_.current();
    if (schema.op == "aten::lift_fresh" &&
        !recorder_.knows_storage(reader_.describe(args[0]).storage)) {
        return add_constant(schema, args, node);
    }

    Handles operands;
    OpenStep step = begin(read_call(schema, args, kwargs, reader_, operands), operands, node);
    step.forward = gradients_.link(StepId(recorder_.step_count()));
    nb::object result = run(step, schema.run, args, kwargs);

    Handles returned;
    Call& call = step.call;
    if (Literal literal = read_literal(result, reader_, returned); is_number(literal)) {
        call.returned = std::move(literal);
        if (!operands.empty() && !call.op.starts_with("aten::") && !call.op.starts_with("prim::")) {
            call.kind = StepKind::Escape;
        }
    }
    classify(call, node, operands, returned);
    Handles written;
    for_each_operand(call, [&](std::size_t slot, const Argument& argument) {
        if (is_written(argument.access)) {
            written.push_back(operands[slot]);
        }
    });
    recorder_.end_step(std::move(step), span_of(describe(returned)), span_of(describe(written)));
    note_result(node, returned.empty() ? nb::handle() : returned.front());
    return result;
}

nb::object Session::escape(Exit exit, std::string op, nb::handle tensor, nb::handle method,
                           nb::handle args, nb::handle kwargs) {
    const bool is_hidden = is_muted || exit == Exit::Display;
    const Mute mute;
    if (is_hidden) {
        return call_with(method, args, kwargs);
    }
    const StackNode& node = walker_.current();
    const bool is_check =
        exit == Exit::Save || (node.is_torch && (exit == Exit::Truth || exit == Exit::Pointer));
    OpenStep step = begin({.op = std::move(op),
                           .arguments = {{"self", Slot{0}}},
                           .kind = exit == Exit::Truth ? StepKind::Branch : StepKind::Escape,
                           .traits = {.internal = is_check}},
                          {tensor}, node);
    nb::object result = run(step, method, args, kwargs);
    if (exit == Exit::Number || exit == Exit::Truth) {
        Handles none;
        step.call.returned = read_literal(result, reader_, none);
        // `in` ends in an `item()` of PyTorch's own, which is the program's test.
        if (node.is_torch && step.call.returned.as<bool>() != nullptr) {
            step.call.kind = StepKind::Branch;
        }
    }
    const StepId id = recorder_.end_step(std::move(step), {}, {});
    latest_tensor_ = nullptr;
    if (exit == Exit::Array || (exit == Exit::Pointer && !is_check)) {
        recorder_.expose(reader_.describe(tensor), id);
    }
    return result;
}

void Session::hand_to_thread() {
    recorder_.note_unseen_work();
    const FrameId frame = walker_.current().frame;
    for (const LiveTensor& storage : reader_.host_storages()) {
        recorder_.expose_to_threads(storage, frame);
    }
}

void Session::enter_scope(std::string name, std::string type) {
    recorder_.enter_scope(std::move(name), std::move(type));
}

void Session::leave_scope(nb::handle result) {
    recorder_.leave_scope();
    if (result.ptr() == latest_tensor_ && reader_.is_tensor(result)) {
        note_result(walker_.current(), result);
    }
}

void Session::add_raise(nb::handle stack, std::string op, nb::handle operands, nb::handle error) {
    std::vector<Site> sites;
    for (const nb::handle site : stack) {
        sites.emplace_back(site[0].ptr(), nb::cast<int>(site[1]));
    }
    const StackNode& node = walker_.intern(sites);

    OpenStep step{{.op = std::move(op), .kind = StepKind::Raise}, node.frame};
    for (const nb::handle operand : operands) {
        ValueId value;
        if (const nb::object tensor = operand.attr("tensor"); !tensor.is_none()) {
            value = begin({.arguments = {{"self", Slot{0}}}}, {tensor}, node).operands.front();
        } else {
            const auto depth = nb::cast<std::size_t>(operand.attr("depth"));
            const StackNode& caller = walker_.intern(std::span(sites).first(depth));
            for (const nb::handle offset : operand.attr("offsets")) {
                const auto made = caller.callees.find({sites[depth].first, nb::cast<int>(offset)});
                value =
                    made == caller.callees.end() ? value : std::max(value, made->second->result);
            }
        }
        if (value) {
            step.call.arguments.push_back({to_text(operand.attr("text")),
                                           Slot{static_cast<std::int32_t>(step.operands.size())}});
            step.operands.push_back(value);
        }
    }
    last_failure_ = recorder_.fail_step(std::move(step), error_text(error));
}

void Session::finish(bool raised) {
    // An input may have been written through an array after its last use.
    for (const LiveTensor& storage : raised ? std::vector<LiveTensor>() : reader_.host_storages()) {
        recorder_.look_for_changes(storage);
    }
    // Both lead back to this object, and the collector cannot see through it.
    describe_operator_.reset();
    schemas_.clear();
    last_error_ = nb::none();
    const nb::gil_scoped_release others_may_run;
    recorder_.finish(raised ? last_failure_ : StepId());
}

}  // namespace traceglass
