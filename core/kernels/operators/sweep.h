// The geometry of a kernel that slides over an input, for convolution and pooling.
#pragma once

#include <vector>

#include "core/kernels/dispatch/arguments.h"

namespace traceglass::kernels {

/// Along one dimension.
struct Sweep {
    Index input = 1;
    Index output = 1;
    Index kernel = 1;
    Index stride = 1;
    Index padding = 0;
    Index dilation = 1;

    /// How many input elements one position of the kernel spans.
    Index reach() const { return (kernel - 1) * dilation + 1; }
};

using Sweeps = std::vector<Sweep>;

/// The sweeps of `kernel` over the last dimensions of `sizes`, with the arguments `stride`,
/// `padding`, `dilation` and `ceil_mode`. No stride means that of the kernel. With `transposed`,
/// `sizes` are those of the output, and `output_padding` lengthens the input. Throws if the kernel
/// does not fit.
Sweeps sweeps_of(const Arguments& args, const Dims& sizes, const Dims& kernel);

/// One field of each sweep.
Dims each(const Sweeps& sweeps, Index Sweep::* field);

/// The input elements that one output of a pooling covers.
struct Span {
    Index first;
    Index count;
    Index step;
    Index padded_count;  ///< With the padding that it covers.
};

/// For each pooled dimension, a span per output. Without an argument `kernel_size` the pooling is
/// adaptive, to the argument `output_size` or to the sizes of `grad_output`.
std::vector<std::vector<Span>> pooling_spans(const Arguments& args, Index spatial);

}  // namespace traceglass::kernels
