// Operators that make tensors. Each takes options, or a destination whose options it uses:
// `zeros({2, 3}, ScalarType::Double)`, `zeros({2, 3}, {.out = y})`.
#pragma once

#include <cstdint>

#include "core/engine/op.h"

namespace traceglass {

/// Its elements are whatever lay in memory.
inline Tensor empty(const Dims& size, const TensorOptions& options = {}) {
    return Op("empty", "memory_format").with("size", size).options(options).run();
}
inline Tensor empty(const Dims& size, const Out& out) {
    return Op("empty", "memory_format").with("size", size).run(out);
}

inline Tensor zeros(const Dims& size, const TensorOptions& options = {}) {
    return Op("zeros").with("size", size).options(options).run();
}
inline Tensor zeros(const Dims& size, const Out& out) {
    return Op("zeros").with("size", size).run(out);
}

inline Tensor ones(const Dims& size, const TensorOptions& options = {}) {
    return Op("ones").with("size", size).options(options).run();
}
inline Tensor ones(const Dims& size, const Out& out) {
    return Op("ones").with("size", size).run(out);
}

/// Without a dtype it is bool, int64 or float32, by the kind of `value`.
inline Tensor full(const Dims& size, const Scalar& value, const TensorOptions& options = {}) {
    return Op("full").with("size", size).with("fill_value", value).options(options).run();
}
inline Tensor full(const Dims& size, const Scalar& value, const Out& out) {
    return Op("full").with("size", size).with("fill_value", value).run(out);
}

/// The identity matrix with `n` rows.
inline Tensor eye(std::int64_t n, const TensorOptions& options = {}) {
    return Op("eye").with("n", n).options(options).run();
}
inline Tensor eye(std::int64_t n, const Out& out) {
    return Op("eye").with("n", n).run(out);
}

/// 0, 1, 2 and so on, up to but not including `end`.
inline Tensor arange(const Scalar& end, const TensorOptions& options = {}) {
    return Op("arange").with("end", end).options(options).run();
}
inline Tensor arange(const Scalar& end, const Out& out) {
    return Op("arange").with("end", end).run(out);
}

inline Tensor arange(const Scalar& start, const Scalar& end, const Scalar& step = 1,
                     const TensorOptions& options = {}) {
    return Op("arange", "start_step")
        .with("start", start)
        .with("end", end)
        .with("step", step)
        .options(options)
        .run();
}
inline Tensor arange(const Scalar& start, const Scalar& end, const Scalar& step, const Out& out) {
    return Op("arange", "start_step")
        .with("start", start)
        .with("end", end)
        .with("step", step)
        .run(out, "start_out");
}

/// `steps` evenly spaced numbers from `start` to `end`, both included.
inline Tensor linspace(const Scalar& start, const Scalar& end, std::int64_t steps,
                       const TensorOptions& options = {}) {
    return Op("linspace")
        .with("start", start)
        .with("end", end)
        .with("steps", steps)
        .options(options)
        .run();
}
inline Tensor linspace(const Scalar& start, const Scalar& end, std::int64_t steps, const Out& out) {
    return Op("linspace").with("start", start).with("end", end).with("steps", steps).run(out);
}

/// Starts the random factories afresh, so that they repeat.
void manual_seed(std::uint64_t seed);

/// Uniform in [0, 1).
inline Tensor rand(const Dims& size, const TensorOptions& options = {}) {
    return Op("rand").with("size", size).options(options).run();
}
inline Tensor rand(const Dims& size, const Out& out) {
    return Op("rand").with("size", size).run(out);
}

/// Normal, with mean 0 and variance 1.
inline Tensor randn(const Dims& size, const TensorOptions& options = {}) {
    return Op("randn").with("size", size).options(options).run();
}
inline Tensor randn(const Dims& size, const Out& out) {
    return Op("randn").with("size", size).run(out);
}

/// Uniform integers from `low` up to but not including `high`.
inline Tensor randint(std::int64_t low, std::int64_t high, const Dims& size,
                      const TensorOptions& options = {}) {
    return Op("randint", "low")
        .with("low", low)
        .with("high", high)
        .with("size", size)
        .options(options)
        .run();
}
inline Tensor randint(std::int64_t low, std::int64_t high, const Dims& size, const Out& out) {
    return Op("randint", "low")
        .with("low", low)
        .with("high", high)
        .with("size", size)
        .run(out, "low_out");
}

/// The integers below `n` in random order.
inline Tensor randperm(std::int64_t n, const TensorOptions& options = {}) {
    return Op("randperm").with("n", n).options(options).run();
}
inline Tensor randperm(std::int64_t n, const Out& out) {
    return Op("randperm").with("n", n).run(out);
}

/// For each row of `weights`, `count` different indices, drawn in proportion to their weights.
inline Tensor multinomial(const Tensor& weights, std::int64_t count, const Out& out = {}) {
    return Op("multinomial").read("self", weights).with("num_samples", count).run(out);
}

/// These take their sizes, and the options that are not given, from `self`.
inline Tensor empty_like(const Tensor& self, const TensorOptions& options = {}) {
    return Op("empty_like").read("self", self).options(options).run();
}
inline Tensor zeros_like(const Tensor& self, const TensorOptions& options = {}) {
    return Op("zeros_like").read("self", self).options(options).run();
}
inline Tensor ones_like(const Tensor& self, const TensorOptions& options = {}) {
    return Op("ones_like").read("self", self).options(options).run();
}
inline Tensor full_like(const Tensor& self, const Scalar& value,
                        const TensorOptions& options = {}) {
    return Op("full_like").read("self", self).with("fill_value", value).options(options).run();
}

/// These overwrite `self` and return it.
inline Tensor zero_(const Tensor& self) {
    return Op("zero_").update("self", self).run();
}
inline Tensor fill_(const Tensor& self, const TensorOrScalar& value) {
    return Op("fill_", value.pick("Tensor", "Scalar"))
        .update("self", self)
        .read("value", value)
        .run();
}

}  // namespace traceglass
