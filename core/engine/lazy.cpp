#include "core/engine/lazy.h"

#include <string_view>

#include "core/engine/dispatch.h"
#include "core/engine/pending_trace.h"
#include "core/tensor/error.h"

namespace traceglass {
namespace {

const Tensor& defined(const Tensor& tensor, std::string_view function) {
    if (!tensor.defined()) {
        throw Error("{}: the tensor is undefined", function);
    }
    return tensor;
}

}  // namespace

LazyMode::LazyMode() {
    if (engine::mode() == engine::Mode::Eager) {
        change_ = std::make_unique<engine::ModeChange>(engine::Mode::Lazy);
    }
}

LazyMode::~LazyMode() = default;

bool is_materialized(const Tensor& self) {
    return !defined(self, "is_materialized").storage()->is_deferred();
}

Tensor materialize(const Tensor& self) {
    defined(self, "materialize").storage()->data();
    return self;
}

Tensor mark_input(const Tensor& self) {
    defined(self, "mark_input").storage()->set_literal(false);
    return self;
}

BoundTrace trace_of(const Tensor& self) {
    return engine::PendingTrace::instance().trace_of(defined(self, "trace_of"));
}

}  // namespace traceglass
