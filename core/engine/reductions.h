// Operators that reduce, scan or order along dimensions. `keepdim` leaves a reduced one at size 1.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <vector>

#include "core/engine/op.h"

namespace traceglass {

/// One dimension or several: `sum(x, -1)`, `sum(x, {0, 2})`.
struct Axes : Dims {
    Axes(std::int64_t dim) : Dims{dim} {}
    Axes(std::initializer_list<std::int64_t> dims) : Dims(dims) {}
    Axes(const Dims& dims) : Dims(dims) {}
};

/// Elements, and where along a dimension they were found.
struct ValuesAndIndices {
    Tensor values;
    Tensor indices;

    explicit ValuesAndIndices(const std::vector<Tensor>& results)
        : values(results[0]), indices(results[1]) {}
};

inline Tensor sum(const Tensor& self) {
    return Op("sum").read("self", self).run();
}
inline Tensor sum(const Tensor& self, const Axes& dim, bool keepdim = false, const Out& out = {}) {
    return Op("sum", "dim_IntList")
        .read("self", self)
        .with("dim", dim)
        .flag("keepdim", keepdim)
        .run(out, "IntList_out");
}

inline Tensor mean(const Tensor& self) {
    return Op("mean").read("self", self).run();
}
inline Tensor mean(const Tensor& self, const Axes& dim, bool keepdim = false, const Out& out = {}) {
    return Op("mean", "dim").read("self", self).with("dim", dim).flag("keepdim", keepdim).run(out);
}

inline Tensor prod(const Tensor& self, std::int64_t dim, bool keepdim = false,
                   const Out& out = {}) {
    return Op("prod", "dim_int")
        .read("self", self)
        .with("dim", dim)
        .flag("keepdim", keepdim)
        .run(out, "int_out");
}

inline Tensor logsumexp(const Tensor& self, const Axes& dim, bool keepdim = false,
                        const Out& out = {}) {
    return Op("logsumexp").read("self", self).with("dim", dim).flag("keepdim", keepdim).run(out);
}

/// The variance, divided by the count less `correction`.
inline Tensor var(const Tensor& self, const Axes& dim, const Scalar& correction = 1,
                  bool keepdim = false, const Out& out = {}) {
    return Op("var", "correction")
        .read("self", self)
        .with("dim", dim)
        .with("correction", correction)
        .flag("keepdim", keepdim)
        .run(out, "correction_out");
}

inline Tensor max(const Tensor& self) {
    return Op("max").read("self", self).run();
}
inline Tensor amax(const Tensor& self, const Axes& dim, bool keepdim = false, const Out& out = {}) {
    return Op("amax").read("self", self).with("dim", dim).flag("keepdim", keepdim).run(out);
}

inline Tensor min(const Tensor& self) {
    return Op("min").read("self", self).run();
}
inline Tensor amin(const Tensor& self, const Axes& dim, bool keepdim = false, const Out& out = {}) {
    return Op("amin").read("self", self).with("dim", dim).flag("keepdim", keepdim).run(out);
}

/// Without a dimension, these give a position among all elements in row-major order.
inline Tensor argmax(const Tensor& self, std::optional<std::int64_t> dim = {}, bool keepdim = false,
                     const Out& out = {}) {
    return Op("argmax").read("self", self).with("dim", dim).flag("keepdim", keepdim).run(out);
}
inline Tensor argmin(const Tensor& self, std::optional<std::int64_t> dim = {}, bool keepdim = false,
                     const Out& out = {}) {
    return Op("argmin").read("self", self).with("dim", dim).flag("keepdim", keepdim).run(out);
}

inline Tensor any(const Tensor& self) {
    return Op("any").read("self", self).run();
}
inline Tensor any(const Tensor& self, std::int64_t dim, bool keepdim = false, const Out& out = {}) {
    return Op("any", "dim").read("self", self).with("dim", dim).flag("keepdim", keepdim).run(out);
}

inline Tensor all(const Tensor& self) {
    return Op("all").read("self", self).run();
}
inline Tensor all(const Tensor& self, std::int64_t dim, bool keepdim = false, const Out& out = {}) {
    return Op("all", "dim").read("self", self).with("dim", dim).flag("keepdim", keepdim).run(out);
}

inline Tensor cumsum(const Tensor& self, std::int64_t dim, const Out& out = {}) {
    return Op("cumsum").read("self", self).with("dim", dim).run(out);
}

inline ValuesAndIndices sort(const Tensor& self, std::int64_t dim = -1, bool descending = false) {
    return ValuesAndIndices(
        Op("sort").read("self", self).with("dim", dim).flag("descending", descending).run_all());
}

/// The `k` largest elements along `dim`, the largest first.
inline ValuesAndIndices topk(const Tensor& self, std::int64_t k, std::int64_t dim = -1) {
    return ValuesAndIndices(Op("topk").read("self", self).with("k", k).with("dim", dim).run_all());
}

}  // namespace traceglass
