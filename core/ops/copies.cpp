#include "core/ops/copies.h"

#include <algorithm>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "core/ops/name_list.h"

namespace traceglass {
namespace {

using Copies = std::optional<std::vector<Copy>>;

/// A step that has one result.
struct Subject {
    const Trace& trace;
    const Call& call;
    std::span<const ValueId> operands;
    const Window& result;

    const Window& operand(std::size_t slot) const { return trace.window(operands[slot]); }

    /// How many operands are read, which is all but an `out=` one.
    std::size_t source_count() const {
        return operands.size() - (call.find("out") != nullptr ? 1 : 0);
    }
};

Copies broadcast(const Subject& step, std::size_t slot) {
    const auto source = slot < step.operands.size()
                            ? expanded(step.operand(slot), step.result.sizes)
                            : std::nullopt;
    return source ? Copies({{slot, *source, step.result}}) : std::nullopt;
}

Copies concatenate(const Subject& step) {
    const auto dim = dim_of(step.call, step.result.rank());
    if (!dim) {
        return std::nullopt;
    }
    const bool is_stack = step.call.op == "aten::stack";
    std::vector<Copy> copies;
    std::int64_t start = 0;
    for (std::size_t slot = 0; slot < step.source_count(); ++slot) {
        const Window& source = step.operand(slot);
        if (source.numel() == 0) {
            continue;
        }
        if (!is_stack && source.rank() != step.result.rank()) {
            return std::nullopt;
        }
        const std::int64_t length = is_stack ? 1 : source.sizes[*dim];
        if (length > step.result.sizes[*dim] - start) {
            return std::nullopt;
        }
        copies.push_back(
            {slot, source,
             is_stack ? step.result.select(*dim, start) : step.result.narrow(*dim, start, length)});
        start += length;
    }
    return copies;
}

Copies pad(const Subject& step) {
    const Dims pads = integers_of(step.call, "pad");
    Copy copy{0, step.operand(0), step.result};
    if (copy.source.rank() != copy.target.rank() || std::ssize(pads) > 2 * copy.source.rank()) {
        return std::nullopt;
    }
    for (std::size_t pair = 0; pair < pads.size() / 2; ++pair) {
        const std::int64_t dim = copy.source.rank() - 1 - static_cast<std::int64_t>(pair);
        // A negative pad crops.
        const std::int64_t before =
            std::clamp(pads[2 * pair], -copy.source.sizes[dim], copy.target.sizes[dim]);
        const std::int64_t skipped = std::max<std::int64_t>(-before, 0);
        const std::int64_t added = std::max<std::int64_t>(before, 0);
        const std::int64_t length =
            std::min(copy.source.sizes[dim] - skipped, copy.target.sizes[dim] - added);
        copy.source = copy.source.narrow(dim, skipped, length);
        copy.target = copy.target.narrow(dim, added, length);
    }
    return {{copy}};
}

Copies repeat(const Subject& step) {
    Dims sizes = step.operand(0).sizes;
    if (sizes.size() > step.result.sizes.size() || step.operand(0).numel() == 0) {
        return std::nullopt;
    }
    sizes.insert(sizes.begin(), step.result.sizes.size() - sizes.size(), 1);
    const Window source = *expanded(step.operand(0), sizes);
    // Each dimension splits into the number of the repeat and the position within it.
    Copy copy{0, source, step.result};
    copy.source.sizes = copy.source.strides = copy.target.strides = {};
    for (std::int64_t dim = 0; dim < source.rank(); ++dim) {
        const std::int64_t size = source.sizes[dim];
        const std::int64_t stride = step.result.strides[dim];
        copy.source.sizes.insert(copy.source.sizes.end(), {step.result.sizes[dim] / size, size});
        copy.source.strides.insert(copy.source.strides.end(), {0, source.strides[dim]});
        copy.target.strides.insert(copy.target.strides.end(), {size * stride, stride});
    }
    copy.target.sizes = copy.source.sizes;
    return {{copy}};
}

Copies reshape(const Subject& step) {
    const Window& source = step.operand(0);
    if (!step.result.is_contiguous() || source.numel() != step.result.numel()) {
        return std::nullopt;
    }
    Window target = Window::contiguous(step.result.dtype, source.sizes);
    target.offset = step.result.offset;
    return {{{0, source, target}}};
}

/// `self` with `src` in the place of one of its views.
Copies scatter_view(const Subject& step) {
    const auto dim = dim_of(step.call, step.result.rank());
    if (step.operands.size() < 2 || !dim) {
        return std::nullopt;
    }
    const Window& source = step.operand(1);
    const std::int64_t size = step.result.sizes[*dim];
    const auto position = [&](std::string_view name) {
        const Dims given = integers_of(step.call, name);
        const std::int64_t raw = given.empty() ? 0 : given.front();
        return std::clamp<std::int64_t>(raw < 0 ? raw + size : raw, 0, size);
    };
    Window target = step.result;
    if (step.call.op == "aten::select_scatter") {
        target = target.select(*dim, position("index"));
    } else if (step.call.op == "aten::slice_scatter" && source.rank() == target.rank()) {
        const Dims stride = integers_of(step.call, "step");
        target = target.narrow(*dim, position("start"), source.sizes[*dim]);
        target.strides[*dim] *=
            stride.empty() ? 1 : std::clamp<std::int64_t>(stride.front(), 0, size);
    } else {
        return std::nullopt;
    }
    if (target.end_byte() > step.result.end_byte()) {
        return std::nullopt;
    }
    return {{{0, step.operand(0), step.result}, {1, source, target}}};
}

Copies copy_first(const Subject& step) {
    return broadcast(step, 0);
}

Copies copy_second(const Subject& step) {
    return broadcast(step, 1);
}

bool is_elementwise(const Call& call) {
    static const auto names = [] {
        std::unordered_set<std::string_view> all;
        for_each_name(
            "abs acos acosh add addcdiv addcmul asin asinh atan atan2 atanh bitwise_and "
            "bitwise_not "
            "bitwise_or bitwise_xor ceil celu clamp clamp_max clamp_min copysign cos cosh digamma "
            "div "
            "elu elu_backward eq erf erfc erfinv exp exp2 expm1 floor floor_divide fmax fmin fmod "
            "frac "
            "ge gelu gelu_backward gt hardsigmoid hardswish hardtanh hardtanh_backward hypot isinf "
            "isnan le leaky_relu leaky_relu_backward lerp lgamma log log10 log1p log2 logaddexp "
            "logical_and logical_not logical_or logical_xor logit lt masked_fill maximum minimum "
            "mish "
            "mul nan_to_num ne neg pow reciprocal relu remainder round rsqrt rsub sgn sigmoid "
            "sigmoid_backward sign silu silu_backward sin sinh softplus sqrt sub tan tanh "
            "tanh_backward threshold threshold_backward trunc where xlogy",
            [&](std::string_view name) { all.insert(name); });
        return all;
    }();
    return names.contains(functional_name(call.op));
}

}  // namespace

Dims integers_of(const Call& call, std::string_view name) {
    Dims found;
    if (const Argument* argument = call.find(name)) {
        const auto* list = argument->value.as<LiteralList>();
        for (const Literal& item : list != nullptr ? *list : LiteralList{argument->value}) {
            if (const auto* integer = item.as<std::int64_t>()) {
                found.push_back(*integer);
            }
        }
    }
    return found;
}

std::optional<std::int64_t> dim_of(const Call& call, std::int64_t rank) {
    const Dims given = integers_of(call, "dim");
    const std::int64_t raw = given.empty() ? 0 : given.front();
    const std::int64_t dim = raw < 0 ? raw + rank : raw;
    return 0 <= dim && dim < rank ? std::optional(dim) : std::nullopt;
}

std::optional<std::vector<Copy>> broadcasts_of(const Trace& trace, StepId step) {
    if (!is_elementwise(trace.call(step)) || trace.results(step).size() != 1) {
        return std::nullopt;
    }
    const Window& result = trace.window(trace.results(step).front());
    Copies flows = std::vector<Copy>();
    for_each_operand(trace.call(step), [&](std::size_t slot, const Argument& argument) {
        if (!flows || !is_read(argument.access)) {
            return;
        }
        const auto source = expanded(trace.window(trace.operands(step)[slot]), result.sizes);
        if (source && source->is_addressable() && result.is_addressable()) {
            flows->push_back({slot, *source, result});
        } else {
            flows.reset();
        }
    });
    return flows;
}

std::optional<std::vector<Copy>> copies_of(const Trace& trace, StepId step) {
    static const std::unordered_map<std::string_view, Copies (*)(const Subject&)> rules = {
        {"aten::clone", copy_first},
        {"aten::_to_copy", copy_first},
        {"aten::to", copy_first},
        {"aten::contiguous", copy_first},
        {"aten::copy_", copy_second},
        {"aten::copy", copy_second},
        {"aten::cat", concatenate},
        {"aten::stack", concatenate},
        {"aten::constant_pad_nd", pad},
        {"aten::repeat", repeat},
        {"aten::select_scatter", scatter_view},
        {"aten::slice_scatter", scatter_view},
        {"aten::reshape", reshape},
        {"aten::flatten", reshape},
    };
    const auto rule = rules.find(trace.call(step).op);
    if (rule == rules.end() || trace.results(step).size() != 1 || trace.operands(step).empty()) {
        return std::nullopt;
    }
    Copies copies = rule->second(
        {trace, trace.call(step), trace.operands(step), trace.window(trace.results(step).front())});
    const auto fits = [](const Copy& copy) {
        return copy.source.sizes == copy.target.sizes && copy.source.is_addressable() &&
               copy.target.is_addressable();
    };
    return copies && std::ranges::all_of(*copies, fits) ? copies : std::nullopt;
}

}  // namespace traceglass
