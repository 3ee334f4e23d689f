// Views, which share their operand's elements, and the operators that copy, join and index.
// A negative dimension or index counts from the end.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "core/engine/op.h"

namespace traceglass {

/// The size of `self` along `dim`. Throws if there is no such dimension.
std::int64_t size(const Tensor& self, std::int64_t dim);

/// A view with other sizes, one of which may be -1. Throws if the strides do not allow one.
inline Tensor view(const Tensor& self, const Dims& size) {
    return Op("view").view("self", self).with("size", size).run();
}

/// A view of a matrix with rows and columns exchanged.
inline Tensor t(const Tensor& self) {
    return Op("t").view("self", self).run();
}

inline Tensor transpose(const Tensor& self, std::int64_t dim0, std::int64_t dim1) {
    return Op("transpose", "int").view("self", self).with("dim0", dim0).with("dim1", dim1).run();
}

inline Tensor permute(const Tensor& self, const Dims& dims) {
    return Op("permute").view("self", self).with("dims", dims).run();
}

/// A view that repeats dimensions of size 1. A size of -1 stays as it is.
inline Tensor expand(const Tensor& self, const Dims& size) {
    return Op("expand").view("self", self).with("size", size).run();
}

inline Tensor squeeze(const Tensor& self, std::int64_t dim) {
    return Op("squeeze", "dim").view("self", self).with("dim", dim).run();
}

inline Tensor unsqueeze(const Tensor& self, std::int64_t dim) {
    return Op("unsqueeze").view("self", self).with("dim", dim).run();
}

/// A view without the dimension `dim`: `select(y, 0, 1)` is Python's `y[1]`.
inline Tensor select(const Tensor& self, std::int64_t dim, std::int64_t index) {
    return Op("select", "int").view("self", self).with("dim", dim).with("index", index).run();
}

/// A view of Python's `start:end:step` along `dim`.
inline Tensor slice(const Tensor& self, std::int64_t dim, std::int64_t start,
                    std::int64_t end = std::numeric_limits<std::int64_t>::max(),
                    std::int64_t step = 1) {
    return Op("slice", "Tensor")
        .view("self", self)
        .with("dim", dim)
        .with("start", start)
        .with("end", end)
        .with("step", step)
        .run();
}

inline Tensor diagonal(const Tensor& self, std::int64_t offset = 0, std::int64_t dim1 = 0,
                       std::int64_t dim2 = 1) {
    return Op("diagonal")
        .view("self", self)
        .with("offset", offset)
        .with("dim1", dim1)
        .with("dim2", dim2)
        .run();
}

/// Views of `split_size` entries each along `dim`. The last may be shorter.
inline std::vector<Tensor> split(const Tensor& self, std::int64_t split_size,
                                 std::int64_t dim = 0) {
    return Op("split", "Tensor")
        .view("self", self)
        .with("split_size", split_size)
        .with("dim", dim)
        .run_all();
}

/// A view of each entry along `dim`.
inline std::vector<Tensor> unbind(const Tensor& self, std::int64_t dim = 0) {
    return Op("unbind", "int").view("self", self).with("dim", dim).run_all();
}

/// A copy on a storage of its own.
inline Tensor clone(const Tensor& self, MemoryFormat format = MemoryFormat::Preserve) {
    return Op("clone").read("self", self).with("memory_format", format).run();
}

/// `self` if its elements lie in row-major order, and otherwise such a copy.
inline Tensor contiguous(const Tensor& self) {
    return self.defined() && self.window().is_contiguous() ? self
                                                           : clone(self, MemoryFormat::Contiguous);
}

/// A view if `self` is contiguous, and otherwise a copy.
inline Tensor reshape(const Tensor& self, const Dims& size) {
    return view(contiguous(self), size);
}

/// `self` with the dimensions from `start_dim` on made one, as by `reshape`.
Tensor flatten(const Tensor& self, std::int64_t start_dim = 0);

/// `self` if it has that dtype, and otherwise a converted copy.
inline Tensor to(const Tensor& self, ScalarType dtype) {
    return self.defined() && self.dtype() == dtype
               ? self
               : Op("_to_copy").read("self", self).with("dtype", dtype).run();
}

/// Overwrites `self` with `source`, broadcast and converted.
inline Tensor copy_(const Tensor& self, const Tensor& source) {
    return Op("copy_").update("self", self).read("src", source).run();
}

/// Joins tensors along a dimension that they have.
inline Tensor cat(const TensorList& tensors, std::int64_t dim = 0, const Out& out = {}) {
    return Op("cat").read_list("tensors", tensors).with("dim", dim).run(out);
}

/// Joins tensors along a new dimension.
inline Tensor stack(const TensorList& tensors, std::int64_t dim = 0, const Out& out = {}) {
    return Op("stack").read_list("tensors", tensors).with("dim", dim).run(out);
}

inline Tensor repeat(const Tensor& self, const Dims& repeats, const Out& out = {}) {
    return Op("repeat").read("self", self).with("repeats", repeats).run(out);
}

inline Tensor flip(const Tensor& self, const Dims& dims, const Out& out = {}) {
    return Op("flip").read("self", self).with("dims", dims).run(out);
}

inline Tensor roll(const Tensor& self, const Dims& shifts, const Dims& dims, const Out& out = {}) {
    return Op("roll").read("self", self).with("shifts", shifts).with("dims", dims).run(out);
}

/// `amounts` holds what to add before and after each dimension, from the last one backwards.
inline Tensor pad(const Tensor& self, const Dims& amounts, const Scalar& value = 0,
                  const Out& out = {}) {
    return Op("constant_pad_nd")
        .read("self", self)
        .with("pad", amounts)
        .with("value", value)
        .run(out);
}

/// Zeros above, or below, a diagonal of each matrix.
inline Tensor tril(const Tensor& self, std::int64_t diagonal = 0, const Out& out = {}) {
    return Op("tril").read("self", self).with("diagonal", diagonal).run(out);
}
inline Tensor triu(const Tensor& self, std::int64_t diagonal = 0, const Out& out = {}) {
    return Op("triu").read("self", self).with("diagonal", diagonal).run(out);
}

inline Tensor index_select(const Tensor& self, std::int64_t dim, const Tensor& index,
                           const Out& out = {}) {
    return Op("index_select").read("self", self).with("dim", dim).read("index", index).run(out);
}

inline Tensor gather(const Tensor& self, std::int64_t dim, const Tensor& index,
                     const Out& out = {}) {
    return Op("gather").read("self", self).with("dim", dim).read("index", index).run(out);
}

/// A copy of `self` with the elements of `source` at `index` along `dim`.
inline Tensor scatter(const Tensor& self, std::int64_t dim, const Tensor& index,
                      const Tensor& source, const Out& out = {}) {
    return Op("scatter", "src")
        .read("self", self)
        .with("dim", dim)
        .read("index", index)
        .read("src", source)
        .run(out, "src_out");
}

/// The elements where `mask` is true, in one dimension. It cannot be deferred.
inline Tensor masked_select(const Tensor& self, const Tensor& mask, const Out& out = {}) {
    return Op("masked_select").read("self", self).read("mask", mask).run(out);
}

/// The indices of the elements that are not zero, one to a row. It cannot be deferred.
inline Tensor nonzero(const Tensor& self, const Out& out = {}) {
    return Op("nonzero").read("self", self).run(out);
}

}  // namespace traceglass
