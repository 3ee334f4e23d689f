// Lazy tensors: steps that wait until something reads their results.
#pragma once

#include <memory>

#include "core/engine/trace_cache.h"

namespace traceglass {

namespace engine {
class ModeChange;
}

/// While it lives, the operators of its thread infer shapes and compute nothing. Reading a result,
/// then or later, runs its ancestors and keeps those of them that the program still holds. It has
/// no effect during a `Recording`, which shows each step with its contents.
class LazyMode {
public:
    LazyMode();
    LazyMode(const LazyMode&) = delete;
    LazyMode& operator=(const LazyMode&) = delete;
    ~LazyMode();

private:
    std::unique_ptr<engine::ModeChange> change_;
};

/// Whether the contents of `self` have been computed.
bool is_materialized(const Tensor& self);

/// Computes the contents of `self` now, and returns it.
Tensor materialize(const Tensor& self);

/// Makes literal data an input of the traces that use it, in place of a constant, and returns it.
/// Every other materialized tensor is an input already.
Tensor mark_input(const Tensor& self);

/// The steps that `self` is waiting for, with its materialized ancestors as inputs. Pass it to
/// `TraceCache::look_up` to see which constants reading it would promote.
BoundTrace trace_of(const Tensor& self);

}  // namespace traceglass
