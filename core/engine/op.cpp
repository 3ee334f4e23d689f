#include "core/engine/op.h"

#include <utility>

#include "core/engine/dispatch.h"
#include "core/tensor/error.h"

namespace traceglass {

Op::Op(std::string_view name, std::string_view overload) {
    call_.op = "aten::";
    call_.op += name;
    call_.overload = overload;
    call_.arguments.reserve(4);
}

Op& Op::read(std::string_view name, const TensorOrScalar& value) {
    return value.tensor() ? add(name, add_operand(name, *value.tensor()), Access::Read)
                          : with(name, value.number());
}

Op& Op::read_list(std::string_view name, const TensorList& tensors) {
    LiteralList slots;
    slots.reserve(tensors.members().size());
    for (const TensorList::Member& member : tensors.members()) {
        slots.emplace_back(add_operand(name, *member.tensor));
    }
    return add(name, std::move(slots), Access::Read);
}

Op& Op::view(std::string_view name, const Tensor& tensor) {
    return add(name, add_operand(name, tensor), Access::View);
}

Op& Op::update(std::string_view name, const Tensor& tensor) {
    return add(name, add_operand(name, tensor), Access::Update);
}

Op& Op::read_optional(std::string_view name, const Tensor& tensor) {
    return tensor.defined() ? read(name, tensor) : with(name, Literal());
}

Op& Op::with(std::string_view name, Literal value) {
    return add(name, std::move(value), Access::Read);
}

Op& Op::with(std::string_view name, const Dims& values) {
    return add(name, LiteralList(values.begin(), values.end()), Access::Read);
}

Op& Op::options(const TensorOptions& options) {
    if (options.has_dtype()) {
        with("dtype", options.dtype());
    }
    if (options.has_layout()) {
        with("layout", options.layout());
    }
    if (options.has_device()) {
        with("device", options.device());
    }
    if (const Type type{options.device().kind, options.layout()}; type != Type{}) {
        refuse(fmt::format("the engine computes on strided CPU tensors, and cannot make a {}",
                           type.toString(options.dtype())));
    }
    return *this;
}

Tensor Op::run() {
    return std::move(run_all().front());
}

Tensor Op::run(const Out& out, std::string_view out_overload) {
    if (out.out.defined()) {
        call_.overload = out_overload;
        add("out", add_operand("out", out.out), Access::Write);
    }
    return run();
}

std::vector<Tensor> Op::run_all() {
    return engine::dispatch(std::move(call_), operands()).tensors;
}

bool Op::test() {
    return engine::dispatch(std::move(call_), operands()).returned == Literal(true);
}

void Op::refuse(std::string_view reason) {
    engine::refuse(std::move(call_), operands(), reason);
}

Slot Op::add_operand(std::string_view name, const Tensor& tensor) {
    if (!tensor.defined()) {
        refuse(fmt::format("its argument `{}` is an undefined tensor", name));
    }
    operands_.push_back(tensor);
    return {static_cast<std::int32_t>(operands_.size() - 1)};
}

Op& Op::add(std::string_view name, Literal value, Access access) {
    call_.arguments.push_back({std::string(name), std::move(value), access});
    return *this;
}

}  // namespace traceglass
