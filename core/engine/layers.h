// Matrix products and the layers of neural networks. An undefined bias or weight is left out.
#pragma once

#include <cstdint>
#include <optional>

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

/// Normalizes each channel, the second dimension, with statistics that are given.
inline Tensor batch_norm(const Tensor& input, const Tensor& mean, const Tensor& variance,
                         const Tensor& weight = {}, const Tensor& bias = {}, double eps = 1e-5) {
    return Op("native_batch_norm")
        .read("input", input)
        .read_optional("weight", weight)
        .read_optional("bias", bias)
        .read("running_mean", mean)
        .read("running_var", variance)
        .with("training", false)
        .with("momentum", 0.1)
        .with("eps", eps)
        .run();
}

/// Zeros each element with probability `p`, and scales the others by `1 / (1 - p)`.
inline Tensor dropout(const Tensor& input, double p) {
    return Op("native_dropout").read("input", input).with("p", p).with("train", true).run();
}

struct AttentionOptions {
    Tensor mask;  ///< Added to the scores.
    bool is_causal = false;
    std::optional<double> scale;  ///< The default is one over the root of the last size.
};

/// Scaled dot-product attention in one step. Each operand is batch × heads × length × features.
inline Tensor attention(const Tensor& query, const Tensor& key, const Tensor& value,
                        const AttentionOptions& options = {}) {
    return Op("_scaled_dot_product_flash_attention_for_cpu")
        .read("query", query)
        .read("key", key)
        .read("value", value)
        .with("dropout_p", 0.0)
        .with("is_causal", options.is_causal)
        .read_optional("attn_mask", options.mask)
        .with("scale", options.scale)
        .run();
}

/// A list with one entry serves for every spatial dimension.
struct ConvolutionOptions {
    Dims stride = {1};
    Dims padding = {0};
    Dims dilation = {1};
    std::int64_t groups = 1;
    bool transposed = false;
    Dims output_padding = {0};
};

/// Over the dimensions of `input` that follow the batch and the channels.
inline Tensor convolution(const Tensor& input, const Tensor& weight, const Tensor& bias = {},
                          const ConvolutionOptions& options = {}) {
    return Op("convolution")
        .read("input", input)
        .read("weight", weight)
        .read_optional("bias", bias)
        .with("stride", options.stride)
        .with("padding", options.padding)
        .with("dilation", options.dilation)
        .with("transposed", options.transposed)
        .with("output_padding", options.output_padding)
        .with("groups", options.groups)
        .run();
}

/// Without a stride, the windows lie side by side.
inline Tensor max_pool2d(const Tensor& self, const Dims& kernel_size, const Dims& stride = {},
                         const Dims& padding = {0}) {
    return Op("max_pool2d_with_indices")
        .read("self", self)
        .with("kernel_size", kernel_size)
        .with("stride", stride)
        .with("padding", padding)
        .run();
}
inline Tensor avg_pool2d(const Tensor& self, const Dims& kernel_size, const Dims& stride = {},
                         const Dims& padding = {0}, const Out& out = {}) {
    return Op("avg_pool2d")
        .read("self", self)
        .with("kernel_size", kernel_size)
        .with("stride", stride)
        .with("padding", padding)
        .run(out);
}

/// These give the last two dimensions the sizes `size`.
inline Tensor adaptive_avg_pool2d(const Tensor& self, const Dims& size, const Out& out = {}) {
    return Op("_adaptive_avg_pool2d").read("self", self).with("output_size", size).run(out);
}
inline Tensor upsample_nearest2d(const Tensor& self, const Dims& size, const Out& out = {}) {
    return Op("upsample_nearest2d").read("self", self).with("output_size", size).run(out);
}
inline Tensor upsample_bilinear2d(const Tensor& self, const Dims& size, bool align_corners = false,
                                  const Out& out = {}) {
    return Op("upsample_bilinear2d")
        .read("self", self)
        .with("output_size", size)
        .with("align_corners", align_corners)
        .run(out);
}

/// The mean of the squared differences.
inline Tensor mse_loss(const Tensor& self, const Tensor& target, const Out& out = {}) {
    return Op("mse_loss").read("self", self).read("target", target).run(out);
}

/// The rows of `weight` at `indices`.
inline Tensor embedding(const Tensor& weight, const Tensor& indices, const Out& out = {}) {
    return Op("embedding").read("weight", weight).read("indices", indices).run(out);
}

}  // namespace traceglass
