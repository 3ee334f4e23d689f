// Matrix products and the layers of neural networks. An undefined bias or weight is left out.
#pragma once

#include <cstdint>

#include "core/engine/op.h"

namespace traceglass {

/// The product of two matrices.
inline Tensor mm(const Tensor& self, const Tensor& mat2, const Out& out = {}) {
    return Op("mm").read("self", self).read("mat2", mat2).run(out);
}

/// The products of two equally long stacks of matrices.
inline Tensor bmm(const Tensor& self, const Tensor& mat2, const Out& out = {}) {
    return Op("bmm").read("self", self).read("mat2", mat2).run(out);
}

/// `self + mm(mat1, mat2)`.
inline Tensor addmm(const Tensor& self, const Tensor& mat1, const Tensor& mat2,
                    const Out& out = {}) {
    return Op("addmm").read("self", self).read("mat1", mat1).read("mat2", mat2).run(out);
}

/// The product of vectors, matrices or stacks of matrices, whose leading dimensions broadcast.
Tensor matmul(const Tensor& self, const Tensor& other);

/// `matmul(input, t(weight)) + bias`, where `weight` has a row for each output feature.
Tensor linear(const Tensor& input, const Tensor& weight, const Tensor& bias = {});

inline Tensor softmax(const Tensor& self, std::int64_t dim, const Out& out = {}) {
    return Op("_softmax").read("self", self).with("dim", dim).with("half_to_float", false).run(out);
}

inline Tensor log_softmax(const Tensor& self, std::int64_t dim, const Out& out = {}) {
    return Op("_log_softmax")
        .read("self", self)
        .with("dim", dim)
        .with("half_to_float", false)
        .run(out);
}

/// Normalizes over the last dimensions, whose sizes are `shape`.
inline Tensor layer_norm(const Tensor& input, const Dims& shape, const Tensor& weight = {},
                         const Tensor& bias = {}, double eps = 1e-5) {
    return Op("native_layer_norm")
        .read("input", input)
        .with("normalized_shape", shape)
        .read_optional("weight", weight)
        .read_optional("bias", bias)
        .with("eps", eps)
        .run();
}

/// The rows of `weight` at `indices`.
inline Tensor embedding(const Tensor& weight, const Tensor& indices, const Out& out = {}) {
    return Op("embedding").read("weight", weight).read("indices", indices).run(out);
}

}  // namespace traceglass
