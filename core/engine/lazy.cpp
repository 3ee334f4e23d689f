#include "core/engine/lazy.h"

#include <string_view>

#include "core/engine/dispatch.h"
#include "core/engine/pending_trace.h"
#include "core/tensor/error.h"

namespace traceglass {
namespace {

void require_defined(const Tensor& tensor, std::string_view function) {
    if (!tensor.defined()) {
        throw Error("{}: the tensor is undefined", function);
    }
}

}  // namespace

LazyMode::LazyMode() {
    if (engine::mode() == engine::Mode::Eager) {
        change_ = std::make_unique<engine::ModeChange>(engine::Mode::Lazy);
    }
}

LazyMode::~LazyMode() = default;

bool is_materialized(const Tensor& self) {
    require_defined(self, "is_materialized");
    return !self.storage()->is_deferred();
}

Tensor materialize(const Tensor& self) {
    require_defined(self, "materialize");
    self.storage()->data();
    return self;
}

Tensor mark_input(const Tensor& self) {
    require_defined(self, "mark_input");
    self.storage()->set_literal(false);
    return self;
}

BoundTrace trace_of(const Tensor& self) {
    require_defined(self, "trace_of");
    return engine::PendingTrace::instance().trace_of(self);
}

}  // namespace traceglass
