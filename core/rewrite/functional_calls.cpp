#include "core/rewrite/functional_calls.h"

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>

#include "core/ops/labels.h"

namespace traceglass {
namespace {

constexpr std::string_view kAten = "aten::";

/// Counterparts whose names do not follow from dropping `_` or `out`. An empty one means none.
const std::map<std::string_view, std::string_view> kIrregular = {
    {"add.out", "add.Tensor"},
    {"sub.out", "sub.Tensor"},
    {"mul.out", "mul.Tensor"},
    {"div.out", "div.Tensor"},
    {"div.out_mode", "div.Tensor_mode"},
    {"copysign.out", "copysign.Tensor"},
    {"ldexp.out", "ldexp.Tensor"},
    {"ldexp_", "ldexp.Tensor"},
    {"_add_relu.out", "_add_relu.Tensor"},
    {"xlogy.OutTensor", "xlogy.Tensor"},
    {"xlogy.OutScalar_Self", "xlogy.Scalar_Self"},
    {"xlogy.OutScalar_Other", "xlogy.Scalar_Other"},
    {"floor_divide_.Tensor", "floor_divide"},
    {"pow_.Tensor", "pow.Tensor_Tensor"},
    {"pow_.Scalar", "pow.Tensor_Scalar"},
    {"__ilshift__.Scalar", "__lshift__.Scalar"},
    {"__ilshift__.Tensor", "__lshift__.Tensor"},
    {"__irshift__.Scalar", "__rshift__.Scalar"},
    {"__irshift__.Tensor", "__rshift__.Tensor"},
    {"all.out", "all.dim"},
    {"all.all_out", "all"},
    {"any.out", "any.dim"},
    {"any.all_out", "any"},
    {"mean.out", "mean.dim"},
    {"mean.dtype_out", "mean"},
    {"max.dim_max", "max.dim"},
    {"max.unary_out", "max"},
    {"min.dim_min", "min.dim"},
    {"min.unary_out", "min"},
    {"median.dim_values", "median.dim"},
    {"nanmedian.dim_values", "nanmedian.dim"},
    {"sum.IntList_out", "sum.dim_IntList"},
    {"prod.int_out", "prod.dim_int"},
    {"norm.out", "norm.ScalarOpt_dim"},
    {"norm.dtype_out", "norm.ScalarOpt_dim_dtype"},
    {"sort.values_stable", "sort.stable"},
    {"arange.start_out", "arange.start_step"},
    {"range.out", "range.step"},
    {"empty.out", "empty.memory_format"},
    {"zero_", "zeros_like"},
    {"fill_.Scalar", "full_like"},
    {"bernoulli_.float", "bernoulli.p"},
    {"normal_", "normal_functional"},
    {"transpose_", "transpose.int"},
    {"polygamma_", ""},
    {"resize_", ""},
    {"resize_as_", ""},
};

// Gives `call` the name of its counterpart. Returns false if it has none.
bool rename(Call& call) {
    const std::string name = qualified_name(call).substr(kAten.size());
    if (const auto irregular = kIrregular.find(name); irregular != kIrregular.end()) {
        const std::string_view to = irregular->second;
        const std::size_t dot = std::min(to.find('.'), to.size());
        call.op.replace(kAten.size(), std::string::npos, to.substr(0, dot));
        call.overload = to.substr(std::min(dot + 1, to.size()));
        return !to.empty();
    }
    if (call.op.ends_with('_')) {
        call.op.pop_back();
    } else {
        call.overload.resize(call.overload.ends_with("_out") ? call.overload.size() - 4 : 0);
    }
    return !call.op.ends_with('_');
}

void renumber(Literal& literal, std::vector<std::size_t>& slots) {
    if (const auto* slot = literal.as<Slot>()) {
        slots.push_back(slot->index);
        literal = Slot{static_cast<std::int32_t>(slots.size() - 1)};
    } else if (auto* list = std::get_if<LiteralList>(static_cast<LiteralVariant*>(&literal))) {
        for (Literal& item : *list) {
            renumber(item, slots);
        }
    }
}

Literal list_of(const Dims& dims) {
    return LiteralList(dims.begin(), dims.end());
}

// Strides of dimensions of size 1 say nothing.
bool shows_the_same(const Window& a, const Window& b) {
    bool same = a.sizes == b.sizes && a.offset == b.offset;
    for (std::int64_t dim = 0; same && dim < a.rank(); ++dim) {
        same = a.sizes[dim] == 1 || a.strides[dim] == b.strides[dim];
    }
    return same;
}

// The plainest of `select`, `slice` and `as_strided` that takes `part` from `base`.
Call part_call(const Window& base, const Window& part) {
    const Argument self{"self", Slot{0}, Access::View};
    for (std::int64_t dim = 0; dim < base.rank(); ++dim) {
        const std::int64_t stride = base.strides[dim];
        const std::int64_t start = stride == 0 ? -1 : (part.offset - base.offset) / stride;
        if (start < 0 || start >= base.sizes[dim]) {
            continue;
        }
        if (shows_the_same(base.select(dim, start), part)) {
            return {"aten::select", "int", {self, {"dim", dim}, {"index", start}}};
        }
        if (part.rank() == base.rank() && start + part.sizes[dim] <= base.sizes[dim] &&
            shows_the_same(base.narrow(dim, start, part.sizes[dim]), part)) {
            return {"aten::slice",
                    "Tensor",
                    {self, {"dim", dim}, {"start", start}, {"end", start + part.sizes[dim]}}};
        }
    }
    return {"aten::as_strided",
            "",
            {self,
             {"size", list_of(part.sizes)},
             {"stride", list_of(part.strides)},
             {"storage_offset", part.offset}}};
}

}  // namespace

std::optional<FunctionalCall> functional_call(const Call& call, const Window& destination) {
    const auto writes = [](const Argument& argument) { return is_written(argument.access); };
    const auto written_count = std::ranges::count_if(call.arguments, writes);
    if (written_count == 0 || call.kind != StepKind::Operator || !call.op.starts_with(kAten)) {
        return std::nullopt;
    }
    FunctionalCall functional{.call = call, .was_in_place = call.op.ends_with('_')};
    std::vector<Argument>& arguments = functional.call.arguments;
    if (functional.was_in_place) {
        if (written_count > 1 || !writes(arguments.front())) {
            return std::nullopt;
        }
        Access& access = arguments.front().access;
        access = access == Access::Write ? Access::Shape : Access::Read;
    } else if (std::erase_if(arguments, [](const Argument& argument) {
                   return argument.access == Access::Write;
               }) != static_cast<std::size_t>(written_count)) {
        return std::nullopt;
    }
    if (!rename(functional.call)) {
        return std::nullopt;
    }
    if (functional.was_in_place && functional.call.op == "aten::full_like") {
        arguments.back().name = "fill_value";
    } else if (!functional.was_in_place && category(call) == Category::Factory) {
        arguments.push_back({"dtype", destination.dtype});
        arguments.push_back({"device", destination.device});
        arguments.push_back({"layout", destination.layout});
    }
    for (Argument& argument : arguments) {
        renumber(argument.value, functional.slots);
    }
    return functional;
}

Call without_changing_view(const Call& call) {
    const bool changes_view = call.op.starts_with(kAten) && call.op.ends_with('_') &&
                              call.op != "aten::set_" && !call.arguments.empty() &&
                              call.arguments.front().access == Access::View;
    Call renamed = call;
    return changes_view && rename(renamed) ? renamed : call;
}

Call view_call(const Window& base, const Window& part) {
    if (base.is_contiguous() && part.is_contiguous() && base.numel() == part.numel() &&
        base.offset == part.offset) {
        return {"aten::view", "", {{"self", Slot{0}, Access::View}, {"size", list_of(part.sizes)}}};
    }
    return part_call(base, part);
}

Call scatter_call(const Window& base, const Window& part) {
    Call call = part_call(base, part);
    call.op += "_scatter";
    call.overload.clear();
    call.arguments.front().access = Access::Read;
    call.arguments.insert(call.arguments.begin() + 1, {"src", Slot{1}});
    return call;
}

}  // namespace traceglass
