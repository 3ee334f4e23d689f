#include "core/ops/element_sources.h"

#include <algorithm>

#include "core/ops/copies.h"
#include "core/ops/labels.h"
#include "core/ops/name_list.h"

namespace traceglass {
namespace {

Window element_of(Window window, const Dims& index) {
    for (std::size_t dim = 0; dim < index.size(); ++dim) {
        window = window.narrow(static_cast<std::int64_t>(dim), index[dim], 1);
    }
    return window;
}

/// `operand` at `index` in all dimensions but `free`, which the result may keep or drop.
Window line_of(const Window& operand, const Dims& free, const Window& result, const Dims& index) {
    const bool keeps = operand.rank() == result.rank();
    if (!keeps && operand.rank() - std::ssize(free) != result.rank()) {
        return operand;
    }
    Window line = operand;
    std::int64_t next = 0;
    for (std::int64_t dim = 0; dim < operand.rank(); ++dim) {
        const bool is_free =
            std::ranges::count(free, dim) + std::ranges::count(free, dim - operand.rank()) > 0;
        if (!is_free && (next == result.rank() || operand.sizes[dim] != result.sizes[next])) {
            return operand;
        }
        line = is_free ? line : line.narrow(dim, index[next], 1);
        next += keeps || !is_free ? 1 : 0;
    }
    return line;
}

Window part_of(const Call& call, const Argument& argument, const Window& operand,
               const Window& result, const Dims& index) {
    const std::string_view name = functional_name(call.op);
    if (has_name("mm bmm addmm baddbmm", name) && operand.rank() == result.rank()) {
        const bool adds = name.find("add") != std::string_view::npos;
        if (argument.name == "mat2" || argument.name == "batch2") {
            return line_of(operand, {-2}, result, index);
        }
        return line_of(operand, adds && argument.name == "self" ? Dims() : Dims{-1}, result, index);
    }
    const Dims dims = integers_of(call, "dim");
    const bool runs_along_dims = category(call) == Category::Reduction || name.ends_with("softmax");
    return runs_along_dims && !dims.empty() ? line_of(operand, dims, result, index) : operand;
}

}  // namespace

std::vector<ElementSource> element_sources(const Trace& trace, ValueId result,
                                           const std::optional<Dims>& index) {
    const StepId step = trace.values[result].step;
    const Window& window = trace.window(result);
    std::vector<ElementSource> sources;
    const auto moves = index ? copies_of(trace, step) : std::nullopt;
    if (const auto flows = moves || !index ? moves : broadcasts_of(trace, step)) {
        for (const Copy& flow : *flows) {
            if (const auto within = index_at(flow.target, offset_of(window, *index))) {
                if (moves) {
                    sources.clear();
                }
                sources.push_back(
                    {static_cast<std::int32_t>(flow.slot), element_of(flow.source, *within)});
            }
        }
        return sources;
    }
    const Call& call = trace.call(step);
    for_each_operand(call, [&](std::size_t slot, const Argument& argument) {
        const Window& operand = trace.window(trace.operands(step)[slot]);
        if (is_read(argument.access)) {
            sources.push_back({static_cast<std::int32_t>(slot),
                               index ? part_of(call, argument, operand, window, *index) : operand});
        }
    });
    return sources;
}

}  // namespace traceglass
