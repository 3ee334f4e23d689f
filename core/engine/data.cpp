#include "core/engine/data.h"

#include <utility>

#include "core/engine/dispatch.h"
#include "core/engine/session.h"
#include "core/rewrite/slice.h"

namespace traceglass {
namespace engine {
namespace {

// A step that takes data out of `self`.
Call escape(std::string op, const Tensor& self) {
    if (!self.defined()) {
        throw Error("{}: the tensor is undefined", op);
    }
    return {.op = std::move(op), .arguments = {{"self", Slot{0}}}, .kind = StepKind::Escape};
}

Call element_escape(const Tensor& self) {
    Call call = escape("aten::_local_scalar_dense", self);
    if (self.numel() != 1) {
        refuse(std::move(call), {&self, 1},
               fmt::format("it has {} elements, where one is needed", self.numel()));
    }
    return call;
}

}  // namespace

Tensor allocate_for(ScalarType dtype, const Dims& sizes, std::int64_t count) {
    const Window window = Window::contiguous(dtype, sizes);
    if (window.numel() != count) {
        throw Error("tensor: {} numbers do not make a {}", count, type_name(window));
    }
    return Tensor::allocate(dtype, sizes);
}

Tensor constant(Tensor filled) {
    filled.storage()->set_literal(true);
    run_now(constant_call(), {}, [&](auto&&...) { return kernels::Results{{filled}}; });
    return filled;
}

Tensor escaping_copy(const Tensor& self, ScalarType dtype) {
    Tensor copy;
    run_now(escape("Tensor.to_vector", self), {&self, 1}, [&](auto&&...) {
        self.storage()->data();
        copy = Tensor::allocate(dtype, self.sizes());
        kernels::copy(copy, self);
        return kernels::Results();
    });
    return copy;
}

Literal escaping_element(const Tensor& self) {
    return run_now(element_escape(self), {&self, 1}, run_kernel).returned;
}

void* escaping_pointer(const Tensor& self, ScalarType dtype) {
    Call call = escape("Tensor.data_ptr", self);
    if (self.dtype() != dtype) {
        refuse(std::move(call), {&self, 1},
               fmt::format("its elements are not {}", dtype_name(dtype)));
    }
    self.storage()->prepare_write();
    run_now(std::move(call), {&self, 1}, [](auto&&...) { return kernels::Results(); });
    if (Session* session = recording_session()) {
        session->expose(self);
    }
    return self.bytes();
}

}  // namespace engine

bool is_nonzero(const Tensor& self) {
    return Op("is_nonzero").read("self", self).test();
}

}  // namespace traceglass
