// Operators that work element by element, with broadcasting and type promotion. Most come in three
// forms: `add(x, y)`, `add(x, y, {.out = z})` and, in place, `add_(x, y)`.
#pragma once

#include <optional>
#include <string>

#include "core/engine/op.h"

namespace traceglass {

#define TRACEGLASS_PREDICATE(name)                                \
    inline Tensor name(const Tensor& self, const Out& out = {}) { \
        return Op(#name).read("self", self).run(out);             \
    }

#define TRACEGLASS_UNARY(name)                           \
    TRACEGLASS_PREDICATE(name)                           \
    inline Tensor name##_(const Tensor& self) {          \
        return Op(#name "_").update("self", self).run(); \
    }

// ATen passes a number to these as if it were a tensor.
#define TRACEGLASS_ARITHMETIC(name)                                                            \
    inline Tensor name(const Tensor& self, const TensorOrScalar& other, const Out& out = {}) { \
        return Op(#name, "Tensor").read("self", self).read("other", other).run(out);           \
    }                                                                                          \
    inline Tensor name##_(const Tensor& self, const TensorOrScalar& other) {                   \
        return Op(#name "_", "Tensor").update("self", self).read("other", other).run();        \
    }

// These have one overload for a tensor and another for a number.
#define TRACEGLASS_BINARY(name)                                                                \
    inline Tensor name(const Tensor& self, const TensorOrScalar& other, const Out& out = {}) { \
        return Op(#name, other.pick("Tensor", "Scalar"))                                       \
            .read("self", self)                                                                \
            .read("other", other)                                                              \
            .run(out, other.pick("Tensor_out", "Scalar_out"));                                 \
    }                                                                                          \
    inline Tensor name##_(const Tensor& self, const TensorOrScalar& other) {                   \
        return Op(#name "_", other.pick("Tensor", "Scalar"))                                   \
            .update("self", self)                                                              \
            .read("other", other)                                                              \
            .run();                                                                            \
    }

#define TRACEGLASS_OF_TWO_TENSORS(name)                                                \
    inline Tensor name(const Tensor& self, const Tensor& other, const Out& out = {}) { \
        return Op(#name).read("self", self).read("other", other).run(out);             \
    }

// `mirrored` serves when the number is on the left.
#define TRACEGLASS_OPERATOR(symbol, name, mirrored)                          \
    inline Tensor operator symbol(const Tensor& left, const Tensor& right) { \
        return name(left, right);                                            \
    }                                                                        \
    inline Tensor operator symbol(const Tensor& left, const Scalar& right) { \
        return name(left, right);                                            \
    }                                                                        \
    inline Tensor operator symbol(const Scalar& left, const Tensor& right) { \
        return mirrored(right, left);                                        \
    }

#define TRACEGLASS_ASSIGNMENT(symbol, name)                                          \
    inline Tensor operator symbol(const Tensor& left, const TensorOrScalar& right) { \
        return name(left, right);                                                    \
    }

TRACEGLASS_UNARY(abs)
TRACEGLASS_UNARY(neg)
TRACEGLASS_UNARY(sign)
TRACEGLASS_UNARY(reciprocal)
TRACEGLASS_UNARY(sqrt)
TRACEGLASS_UNARY(rsqrt)
TRACEGLASS_UNARY(exp)
TRACEGLASS_UNARY(expm1)
TRACEGLASS_UNARY(log)
TRACEGLASS_UNARY(log1p)
TRACEGLASS_UNARY(log2)
TRACEGLASS_UNARY(sin)
TRACEGLASS_UNARY(cos)
TRACEGLASS_UNARY(tan)
TRACEGLASS_UNARY(erf)
TRACEGLASS_UNARY(floor)
TRACEGLASS_UNARY(ceil)
TRACEGLASS_UNARY(round)
TRACEGLASS_UNARY(trunc)
TRACEGLASS_UNARY(tanh)
TRACEGLASS_UNARY(sigmoid)
TRACEGLASS_UNARY(relu)
TRACEGLASS_UNARY(gelu)
TRACEGLASS_UNARY(silu)
TRACEGLASS_UNARY(hardswish)
TRACEGLASS_UNARY(hardsigmoid)
TRACEGLASS_UNARY(logical_not)
TRACEGLASS_UNARY(bitwise_not)
TRACEGLASS_PREDICATE(isnan)
TRACEGLASS_PREDICATE(isinf)

TRACEGLASS_ARITHMETIC(add)
TRACEGLASS_ARITHMETIC(sub)
TRACEGLASS_ARITHMETIC(mul)
TRACEGLASS_ARITHMETIC(div)
TRACEGLASS_BINARY(remainder)
TRACEGLASS_BINARY(eq)
TRACEGLASS_BINARY(ne)
TRACEGLASS_BINARY(lt)
TRACEGLASS_BINARY(le)
TRACEGLASS_BINARY(gt)
TRACEGLASS_BINARY(ge)
TRACEGLASS_BINARY(bitwise_and)
TRACEGLASS_BINARY(bitwise_or)
TRACEGLASS_BINARY(bitwise_xor)
TRACEGLASS_OF_TWO_TENSORS(maximum)
TRACEGLASS_OF_TWO_TENSORS(minimum)
TRACEGLASS_OF_TWO_TENSORS(atan2)
TRACEGLASS_OF_TWO_TENSORS(logical_and)
TRACEGLASS_OF_TWO_TENSORS(logical_or)

/// `other - self`.
inline Tensor rsub(const Tensor& self, const Scalar& other) {
    return Op("rsub", "Scalar").read("self", self).with("other", other).run();
}

/// `other / self`.
inline Tensor rdiv(const Tensor& self, const Scalar& other) {
    return mul(reciprocal(self), other);
}

inline Tensor pow(const Tensor& self, const TensorOrScalar& exponent, const Out& out = {}) {
    return Op("pow", exponent.pick("Tensor_Tensor", "Tensor_Scalar"))
        .read("self", self)
        .read("exponent", exponent)
        .run(out, exponent.pick("Tensor_Tensor_out", "Tensor_Scalar_out"));
}

inline Tensor leaky_relu(const Tensor& self, const Scalar& slope = 0.01, const Out& out = {}) {
    return Op("leaky_relu").read("self", self).with("negative_slope", slope).run(out);
}

/// Either bound may be missing: `clamp(x, {}, 6)`.
inline Tensor clamp(const Tensor& self, const std::optional<Scalar>& min,
                    const std::optional<Scalar>& max = {}, const Out& out = {}) {
    return Op("clamp").read("self", self).with("min", min).with("max", max).run(out);
}
inline Tensor clamp_(const Tensor& self, const std::optional<Scalar>& min,
                     const std::optional<Scalar>& max = {}) {
    return Op("clamp_").update("self", self).with("min", min).with("max", max).run();
}

/// `self` where `condition` is true, and `other` elsewhere.
inline Tensor where(const Tensor& condition, const Tensor& self, const Tensor& other,
                    const Out& out = {}) {
    return Op("where", "self")
        .read("condition", condition)
        .read("self", self)
        .read("other", other)
        .run(out, "self_out");
}

/// `value` where `mask` is true, and `self` elsewhere.
inline Tensor masked_fill(const Tensor& self, const Tensor& mask, const Scalar& value,
                          const Out& out = {}) {
    return Op("masked_fill", "Scalar")
        .read("self", self)
        .read("mask", mask)
        .with("value", value)
        .run(out, "Scalar_out");
}
inline Tensor masked_fill_(const Tensor& self, const Tensor& mask, const Scalar& value) {
    return Op("masked_fill_", "Scalar")
        .update("self", self)
        .read("mask", mask)
        .with("value", value)
        .run();
}

TRACEGLASS_OPERATOR(+, add, add)
TRACEGLASS_OPERATOR(-, sub, rsub)
TRACEGLASS_OPERATOR(*, mul, mul)
TRACEGLASS_OPERATOR(/, div, rdiv)
TRACEGLASS_OPERATOR(==, eq, eq)
TRACEGLASS_OPERATOR(!=, ne, ne)
TRACEGLASS_OPERATOR(<, lt, gt)
TRACEGLASS_OPERATOR(<=, le, ge)
TRACEGLASS_OPERATOR(>, gt, lt)
TRACEGLASS_OPERATOR(>=, ge, le)
TRACEGLASS_OPERATOR(&, bitwise_and, bitwise_and)
TRACEGLASS_OPERATOR(|, bitwise_or, bitwise_or)
TRACEGLASS_OPERATOR(^, bitwise_xor, bitwise_xor)
TRACEGLASS_ASSIGNMENT(+=, add_)
TRACEGLASS_ASSIGNMENT(-=, sub_)
TRACEGLASS_ASSIGNMENT(*=, mul_)
TRACEGLASS_ASSIGNMENT(/=, div_)

inline Tensor operator-(const Tensor& self) {
    return neg(self);
}

inline Tensor operator~(const Tensor& self) {
    return bitwise_not(self);
}

#undef TRACEGLASS_PREDICATE
#undef TRACEGLASS_UNARY
#undef TRACEGLASS_ARITHMETIC
#undef TRACEGLASS_BINARY
#undef TRACEGLASS_OF_TWO_TENSORS
#undef TRACEGLASS_OPERATOR
#undef TRACEGLASS_ASSIGNMENT

}  // namespace traceglass
