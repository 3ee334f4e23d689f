// Comparisons, logic, and choosing elements by a mask.
#include "core/kernels/array/shapes.h"
#include "core/kernels/operators/families.h"
#include "core/kernels/operators/pointwise.h"
#include "core/kernels/operators/reductions.h"

namespace traceglass::kernels {
namespace {

Returns choose(const Arguments& args) {
    const Array condition = args["condition"];
    require(condition.dtype == ScalarType::Bool || condition.dtype == ScalarType::Byte,
            "condition must have the dtype Bool, not {}", scalar_name(condition.dtype));
    const Array self = args["self"];
    const Array other = args["other"];
    return where(condition, self.to(common_type(std::array{&self, &other})), other);
}

Returns masked_fill(const Arguments& args) {
    const Array self = args["self"];
    const Array value = args["value"];
    require_dtype(args["mask"], "mask", ScalarType::Bool);
    require_rank(value, "value", 0, 0);
    require_fits(value, self.dtype);
    return where(args["mask"], value.to(self.dtype), self).packed();
}

// Runs `test` on the elements of two tensors, and returns whether it holds for all.
Returns holds_for_all(const Formula& test, std::initializer_list<Array> inputs) {
    if (!computing()) {
        return Returns(Literal());
    }
    const Array passed =
        map(promote(inputs.begin()[0].dtype, inputs.begin()[1].dtype), test, inputs);
    return Returns(Literal(sum(passed.to(ScalarType::Long)).integer() == passed.numel()));
}

Returns equal(const Arguments& args) {
    if (args["self"].sizes != args["other"].sizes) {
        return Returns(Literal(false));
    }
    return holds_for_all(on_numbers(std::equal_to()), {args["self"], args["other"]});
}

Returns allclose(const Arguments& args) {
    require_dtype(args["other"], "other", args["self"].dtype);
    const auto close = [](auto a, auto b, auto relative, auto absolute, auto nan_is_equal) {
        const auto distance = std::abs(a - b);
        return a == b || (nan_is_equal != 0 && std::isnan(a) && std::isnan(b)) ||
               (std::isfinite(distance) && distance <= absolute + std::abs(relative * b));
    };
    const ScalarType dtype = floating_type(args["self"].dtype);
    return holds_for_all(on_floats(close), {args["self"].to(dtype), args["other"], args["rtol"],
                                            args["atol"], args["equal_nan"]});
}

Returns read_number(const Arguments& args) {
    const Array self = args["self"];
    if (self.dtype == ScalarType::Bool) {
        return Returns(Literal(self.integer() != 0));
    }
    return Returns(is_floating(self.dtype) ? Literal(self.real()) : Literal(self.integer()));
}

Returns assert_true(const Arguments& args) {
    require(!computing() || args["self"].real() != 0, "{}",
            args.has("assert_msg") ? args.text("assert_msg") : "the assertion does not hold");
    return Returns(Literal());
}

void define_predicates(Table& table) {
    const auto add = [&](std::string_view name, auto function) {
        add_pointwise(table, name, "self", on_numbers(function), Yields::Truth);
    };
    add("isinf", [](auto x) { return std::isinf(x); });
    add("isnan", [](auto x) { return is_nan(x); });
    add("isneginf", [](auto x) { return std::isinf(x) && x < 0; });
    add("isposinf", [](auto x) { return std::isinf(x) && x > 0; });
    add("logical_not", [](auto x) { return x == 0; });
    add("signbit", [](auto x) { return std::signbit(x); });
}

}  // namespace

void define_comparison(Table& table) {
    const auto add = [&](std::string_view name, auto function) {
        add_pointwise(table, name, "self other", on_numbers(function), Yields::Truth);
    };
    add("eq", std::equal_to());
    add("ne", std::not_equal_to());
    add("lt", std::less());
    add("le", std::less_equal());
    add("gt", std::greater());
    add("ge", std::greater_equal());
    add("logical_and", [](auto a, auto b) { return a != 0 && b != 0; });
    add("logical_or", [](auto a, auto b) { return a != 0 || b != 0; });
    add("logical_xor", [](auto a, auto b) { return (a != 0) != (b != 0); });
    define_predicates(table);
    table.add("where", "condition self other", choose);
    table.add("masked_fill", "self mask value", masked_fill);
    table.add("equal", "self other", equal);
    table.add("allclose", "self other rtol=1e-05 atol=1e-08 equal_nan=False", allclose);
    table.add("_assert_async", "self assert_msg=None", assert_true);
    table.add("_local_scalar_dense", "self", read_number);
    table.add("is_nonzero", "self",
              [](const Arguments& args) { return Returns(Literal(args["self"].real() != 0)); });
}

}  // namespace traceglass::kernels
