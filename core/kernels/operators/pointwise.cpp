#include "core/kernels/operators/pointwise.h"

#include <algorithm>

#include <boost/container/static_vector.hpp>

#include "core/kernels/array/shapes.h"

namespace traceglass::kernels {
namespace {

using Inputs = boost::container::static_vector<Array, kMostLoopArrays>;
using Addresses = std::array<const Array*, kMostLoopArrays>;

Window result_window(ScalarType dtype, ArrayRefs inputs) {
    const Array& first = *inputs.front();
    const auto is_alike = [&](const Array* input) {
        return input->rank() == 0 ||
               (input->sizes == first.sizes && input->strides == first.strides);
    };
    if (std::ranges::all_of(inputs.subspan(1), is_alike) && first.is_contiguous()) {
        return {.dtype = dtype, .sizes = first.sizes, .strides = first.strides};
    }
    return window_like(dtype, broadcast(inputs), inputs);
}

}  // namespace

Array apply(const Pointwise& rule, const Arguments& args, ArrayRefs inputs, std::size_t operands) {
    ScalarType dtype = common_type(inputs.first(operands));
    if (rule.yields == Yields::Floating) {
        dtype = floating_type(dtype);
    }
    require(rule.yields != Yields::Numeric || dtype != ScalarType::Bool,
            "it is not defined for the dtype Bool");
    const ScalarType result_type = rule.yields == Yields::Truth ? ScalarType::Bool : dtype;
    Array result = args.result(result_window(result_type, inputs), inputs);
    require(!repeats_elements(result), "several elements of the destination share their memory");

    // The loop converts to the compute type, which would skip the rounding to a narrower dtype.
    Inputs rounded;
    Addresses addresses{};
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        const bool exact = i >= operands || (rule.exact_scalar && i == 1 && is_floating(dtype) &&
                                             inputs[i]->numel() == 1);
        const bool ready = exact || inputs[i]->dtype == dtype || dtype == compute_type(dtype);
        addresses[i] = ready ? inputs[i] : &rounded.emplace_back(inputs[i]->to(dtype));
    }
    map_into(result, dtype, rule.formula, {addresses.data(), inputs.size()});
    return result;
}

void add_pointwise(Table& table, std::string_view name, std::string_view signature,
                   const Formula& formula, Yields yields) {
    table.add(name, signature, [rule = Pointwise{formula, yields}](const Arguments& args) {
        Inputs inputs;
        Addresses addresses{};
        std::size_t operands = 0;
        for (std::size_t i = 0; i < args.parameters().size(); ++i) {
            addresses[i] = &inputs.emplace_back(args.at(i));
            operands += args.parameters()[i].fallback ? 0 : 1;
        }
        return Returns(apply(rule, args, {addresses.data(), inputs.size()}, operands));
    });
}

}  // namespace traceglass::kernels
