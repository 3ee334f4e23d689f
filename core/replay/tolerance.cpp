#include "core/replay/tolerance.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/ops/labels.h"
#include "core/tensor/printing.h"

namespace traceglass {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// The same elements as one row.
Tensor flattened(const Tensor& tensor) {
    const Window& window = tensor.window();
    const Tensor dense = window.is_contiguous() && !window.conjugate && !window.negative
                             ? tensor
                             : contiguous_copy(tensor);
    Window row = Window::contiguous(tensor.dtype(), {tensor.numel()});
    row.offset = dense.window().offset;
    return dense.with_window(std::move(row));
}

bool same_bytes(const Tensor& a, const Tensor& b, std::int64_t first, std::int64_t count) {
    const std::int64_t size = element_size(a.dtype());
    return count == 0 ||
           std::memcmp(a.bytes() + first * size, b.bytes() + first * size, count * size) == 0;
}

struct Gap {
    double size = 0;
    std::int64_t position = 0;
    double largest = 0;  ///< The largest finite magnitude in the recording.
};

Gap widest_gap(const Tensor& computed, const Tensor& recorded) {
    Gap gap;
    if (!is_floating(recorded.dtype())) {
        while (same_bytes(computed, recorded, gap.position, 1)) {
            ++gap.position;
        }
        gap.size = kInfinity;
        return gap;
    }
    std::int64_t position = 0;
    for_each_block(recorded, [&](std::span<const double> theirs) {
        const Tensor part =
            computed.with_window(computed.window().narrow(0, position, std::ssize(theirs)));
        const double* expected = theirs.data();
        for_each_block(part, [&](std::span<const double> ours) {
            for (const double actual : ours) {
                const double wanted = *expected++;
                double size = std::abs(actual - wanted);
                if (std::isfinite(size)) {
                    gap.largest = std::max(gap.largest, std::abs(wanted));
                } else {
                    size = actual == wanted || (std::isnan(actual) && std::isnan(wanted))
                               ? 0
                               : kInfinity;
                }
                if (size > gap.size) {
                    gap.size = size;
                    gap.position = position;
                }
                ++position;
            }
        });
    });
    return gap;
}

bool sums(const Call& call) {
    const Category family = category(call);
    return family == Category::Linear || family == Category::Attention ||
           family == Category::Normalization || family == Category::Pooling ||
           family == Category::Reduction || call.op.ends_with("_backward") ||
           call.op.ends_with("_backward_data");
}

/// The error that is allowed, as a fraction of the scale.
double allowance(const Call& call, const Window& recorded) {
    const bool is_sum = sums(call);
    switch (recorded.dtype) {
    case ScalarType::Double:
        return is_sum ? 0x1p-42 : 0x1p-46;
    case ScalarType::Float:
        // A GPU may multiply float32 matrices with a 10-bit mantissa.
        if (recorded.device.kind != DeviceKind::CPU && is_sum) {
            return 0x1p-9;
        }
        return is_sum ? 0x1p-15 : 0x1p-18;
    case ScalarType::Half:
        return is_sum ? 0x1p-8 : 0x1p-9;
    default:
        return is_sum ? 0x1p-5 : 0x1p-6;
    }
}

/// Where terms cancel, the error follows their size and not that of the result.
double size_of_terms(const TraceFile& file, StepId step) {
    const Trace& trace = file.trace();
    const bool multiplies = category(trace.call(step)) == Category::Linear;
    double size = 0;
    int factors = 0;
    for (const ValueId operand : trace.operands(step)) {
        const Window& window = trace.window(operand);
        if (!is_floating(window.dtype) || factors == (multiplies ? 2 : 1) ||
            (trace.operands(step).size() > 2 && multiplies && window.rank() < 2)) {
            continue;
        }
        if (const auto contents = file.read(operand)) {
            const Statistics range = statistics(*contents);
            const double largest = std::fmax(std::fmax(-range.min, range.max), 0);
            size = factors++ == 0 ? largest : size * largest;
        }
    }
    return size;
}

Dims index_of(std::int64_t position, const Dims& sizes) {
    Dims index(sizes.size());
    for (std::size_t dim = sizes.size(); dim-- > 0;) {
        index[dim] = position % sizes[dim];
        position /= sizes[dim];
    }
    return index;
}

}  // namespace

bool is_identical(const Tensor& a, const Tensor& b) {
    return a.dtype() == b.dtype() && a.sizes() == b.sizes() &&
           same_bytes(flattened(a), flattened(b), 0, a.numel());
}

std::optional<std::string> find_difference(const TraceFile& file, StepId step,
                                           const Tensor& computed, const Tensor& recorded) {
    const Tensor ours = flattened(computed);
    const Tensor theirs = flattened(recorded);
    if (is_identical(ours, theirs)) {
        return std::nullopt;
    }
    const Call& call = file.trace().call(step);
    const Gap gap = widest_gap(ours, theirs);
    const double allowed = allowance(call, recorded.window());
    // Below this, one side may have flushed to zero.
    const double tiny = recorded.dtype() == ScalarType::Half ? 0x1p-23 : 0x1p-125;
    if (gap.size <= allowed * gap.largest + tiny ||
        (std::isfinite(gap.size) && sums(call) &&
         gap.size <= allowed * size_of_terms(file, step))) {
        return std::nullopt;
    }
    const Dims index = index_of(gap.position, recorded.sizes());
    return fmt::format("element [{}] is {}, and was recorded as {}", fmt::join(index, ", "),
                       exact_text(element_at(computed, index), computed.dtype()),
                       exact_text(element_at(recorded, index), recorded.dtype()));
}

}  // namespace traceglass
