#include "core/ops/copies.h"

#include <algorithm>
#include <string_view>
#include <unordered_map>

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

    Dims integers(std::string_view name) const {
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

    /// The `dim` argument as a dimension of the result, if it is one.
    std::optional<std::int64_t> dim() const {
        const Dims given = integers("dim");
        const std::int64_t raw = given.empty() ? 0 : given.front();
        const std::int64_t dim = raw < 0 ? raw + result.rank() : raw;
        return 0 <= dim && dim < result.rank() ? std::optional(dim) : std::nullopt;
    }

    /// How many operands are read, which is all but an `out=` one.
    std::size_t source_count() const {
        return operands.size() - (call.find("out") != nullptr ? 1 : 0);
    }
};

/// `window` with leading dimensions of size 1 added or dropped, so that it has `rank` if it can.
Window with_rank(Window window, std::int64_t rank) {
    while (window.rank() > rank && window.sizes.front() == 1) {
        window = window.select(0, 0);
    }
    while (window.rank() < rank) {
        window.sizes.insert(window.sizes.begin(), 1);
        window.strides.insert(window.strides.begin(), 0);
    }
    return window;
}

Copies broadcast(const Subject& step, std::size_t slot) {
    if (slot >= step.operands.size()) {
        return std::nullopt;
    }
    Window source = with_rank(step.operand(slot), step.result.rank());
    for (std::int64_t dim = 0; dim < step.result.rank(); ++dim) {
        if (source.sizes[dim] == 1) {
            source.sizes[dim] = step.result.sizes[dim];
            source.strides[dim] = 0;
        }
    }
    return {{{slot, source, step.result}}};
}

Copies concatenate(const Subject& step) {
    const auto dim = step.dim();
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
    const Dims pads = step.integers("pad");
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
    const Window source = with_rank(step.operand(0), step.result.rank());
    if (source.rank() != step.result.rank() || source.numel() == 0) {
        return std::nullopt;
    }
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

Copies copy_first(const Subject& step) {
    return broadcast(step, 0);
}

Copies copy_second(const Subject& step) {
    return broadcast(step, 1);
}

}  // namespace

std::optional<std::vector<Copy>> copies_of(const Trace& trace, StepId step) {
    static const std::unordered_map<std::string_view, Copies (*)(const Subject&)> rules = {
        {"aten::clone", copy_first},    {"aten::_to_copy", copy_first},
        {"aten::to", copy_first},       {"aten::contiguous", copy_first},
        {"aten::copy_", copy_second},   {"aten::copy", copy_second},
        {"aten::cat", concatenate},     {"aten::stack", concatenate},
        {"aten::constant_pad_nd", pad}, {"aten::repeat", repeat},
        {"aten::reshape", reshape},     {"aten::flatten", reshape},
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
