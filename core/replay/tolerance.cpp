#include "core/replay/tolerance.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/kernels/kernels.h"
#include "core/ops/labels.h"
#include "core/tensor/error.h"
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
    double size = 0;  ///< Beyond what the element's own magnitude allows.
    std::int64_t position = 0;
    double largest = 0;  ///< The largest ordinary magnitude in the recording.
};

/// Takes the elements from `position` on into account. Those of `ordinary` magnitude and more are
/// taken for the numbers that masks add, which say nothing about the scale of the others.
Gap widened(Gap gap, std::int64_t position, std::span<const double> ours, const double* theirs,
            double allowed, double ordinary) {
    for (std::size_t i = 0; i < ours.size(); ++i) {
        const double magnitude = std::abs(theirs[i]);
        if (magnitude > gap.largest && magnitude < ordinary) [[unlikely]] {
            gap.largest = magnitude;
        }
        const double size = std::abs(ours[i] - theirs[i]) - allowed * magnitude;
        if (!(size <= gap.size) && gap.size < kInfinity) [[unlikely]] {
            if (ours[i] != theirs[i] && !(std::isnan(ours[i]) && std::isnan(theirs[i]))) {
                gap.size = std::isnan(size) ? kInfinity : size;
                gap.position = position + std::ssize(ours.first(i));
            }
        }
    }
    return gap;
}

Gap widest_gap(const Tensor& computed, const Tensor& recorded, double allowed) {
    Gap gap;
    if (!is_floating(recorded.dtype())) {
        while (same_bytes(computed, recorded, gap.position, 1)) {
            ++gap.position;
        }
        gap.size = kInfinity;
        return gap;
    }
    const double ordinary = recorded.dtype() == ScalarType::Half ? 0x1p15 : 0x1p120;
    std::int64_t position = 0;
    for_each_block(recorded, [&](std::span<const double> theirs) {
        const std::int64_t start = position;
        const Tensor part =
            computed.with_window(computed.window().narrow(0, start, std::ssize(theirs)));
        for_each_block(part, [&](std::span<const double> ours) {
            gap = widened(gap, position, ours, &theirs[position - start], allowed, ordinary);
            position += std::ssize(ours);
        });
    });
    return gap;
}

bool sums(const Call& call) {
    // Further operators that add up many terms, or that interpolate.
    constexpr auto kParts = std::to_array<std::string_view>(
        {"_backward", "_bag", "dist", "entropy", "index_add", "index_put", "loss", "sampler",
         "scatter_", "sum", "trace", "vdot", "addbmm", "addmv"});
    const auto is_in_name = [&](std::string_view part) {
        return call.op.find(part) != std::string::npos;
    };
    const Category family = category(call);
    return family == Category::Linear || family == Category::Attention ||
           family == Category::Normalization || family == Category::Pooling ||
           family == Category::Reduction || std::ranges::any_of(kParts, is_in_name);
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

/// Among equal elements, a sort that is not stable may give the index of any.
bool picks_equal_elements(const TraceFile& file, StepId step, ValueId result,
                          const Tensor& computed, const Tensor& recorded) {
    const Call& call = file.trace().call(step);
    const Argument* stable = call.find("stable");
    if ((call.op != "aten::sort" && call.op != "aten::topk") ||
        result != file.trace().results(step).back() ||
        (stable != nullptr && stable->value == Literal(true))) {
        return false;
    }
    const std::optional<Tensor> self = file.read(file.trace().operands(step).front());
    const Argument* dim = call.find("dim");
    const Call gather{
        .op = "aten::gather",
        .arguments = {{"self", Slot{0}},
                      {"dim", dim != nullptr ? dim->value : Literal(std::int64_t{-1})},
                      {"index", Slot{1}}}};
    const Call equal{.op = "aten::allclose",
                     .arguments = {{"self", Slot{0}},
                                   {"other", Slot{1}},
                                   {"rtol", 0.0},
                                   {"atol", 0.0},
                                   {"equal_nan", true}}};
    const auto picked = [&](const Tensor& indices) {
        return kernels::run(gather, std::array{*self, indices}).tensors.front();
    };
    try {
        return self &&
               kernels::run(equal, std::array{picked(computed), picked(recorded)}).returned ==
                   Literal(true);
    } catch (const Error&) {
        // The recorded indices are out of range.
        return false;
    }
}

}  // namespace

bool is_identical(const Tensor& a, const Tensor& b) {
    return a.dtype() == b.dtype() && a.sizes() == b.sizes() &&
           same_bytes(flattened(a), flattened(b), 0, a.numel());
}

std::optional<std::string> find_difference(const TraceFile& file, StepId step, ValueId result,
                                           const Tensor& computed) {
    const std::optional<Tensor> contents = file.read(result);
    if (!contents || !computed.defined()) {
        return std::nullopt;
    }
    const Tensor& recorded = *contents;
    if (computed.sizes() != recorded.sizes()) {
        return fmt::format("its result is a {}, and was recorded as a {}",
                           type_name(computed.window()), type_name(recorded.window()));
    }
    const Tensor ours = flattened(computed);
    const Tensor theirs = flattened(recorded);
    if (is_identical(ours, theirs)) {
        return std::nullopt;
    }
    const Call& call = file.trace().call(step);
    if (picks_equal_elements(file, step, result, computed, recorded)) {
        return std::nullopt;
    }
    const double allowed = allowance(call, recorded.window());
    const Gap gap = widest_gap(ours, theirs, allowed);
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
