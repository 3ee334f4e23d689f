// Spelling out one ATen call. Every operator of the engine is a line of this.
#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/engine/scalar.h"
#include "core/tensor/tensor.h"
#include "core/trace/call.h"

namespace traceglass {

/// ATen's `out=`, written `add(x, y, {.out = z})`. The destination is resized if need be.
struct Out {
    Tensor out;
};

/// A tensor or a number, as an argument. It refers to the tensor, so do not keep it.
class TensorOrScalar {
public:
    TensorOrScalar(const Tensor& tensor) : tensor_(&tensor) {}
    TensorOrScalar(Number auto number) : number_(number) {}
    TensorOrScalar(Scalar number) : number_(std::move(number)) {}

    /// Null for a number.
    const Tensor* tensor() const { return tensor_; }
    const Scalar& number() const { return number_; }

    /// Picks the name of an overload.
    std::string_view pick(std::string_view for_tensor, std::string_view for_number) const {
        return tensor_ ? for_tensor : for_number;
    }

private:
    const Tensor* tensor_ = nullptr;
    Scalar number_ = 0;
};

/// Tensors as one argument: a vector, or a list in braces. It refers to them, so do not keep it.
class TensorList {
public:
    // Unlike a list of tensors, a list of references leaves GCC 12's line numbers intact.
    struct Member {
        Member(const Tensor& member) : tensor(&member) {}
        const Tensor* tensor;
    };

    TensorList(std::initializer_list<Member> tensors) : members_(tensors) {}
    TensorList(const std::vector<Tensor>& tensors) : members_(tensors.begin(), tensors.end()) {}

    const std::vector<Member>& members() const { return members_; }

private:
    std::vector<Member> members_;
};

/// Builds a call from the names in ATen's schema, and runs it once: at once, recorded or deferred,
/// as the thread's `Recording` or `LazyMode` asks.
///
///     Op("mm").read("self", a).read("mat2", b).run()
class Op {
public:
    /// `name` is without `aten::`.
    explicit Op(std::string_view name, std::string_view overload = {});

    /// Tensor arguments, by what the operator does with them. They must be defined.
    Op& read(std::string_view name, const TensorOrScalar& value);
    Op& read_list(std::string_view name, const TensorList& tensors);
    Op& view(std::string_view name, const Tensor& tensor);
    Op& update(std::string_view name, const Tensor& tensor);

    /// As `read`, but an undefined tensor is None.
    Op& read_optional(std::string_view name, const Tensor& tensor);

    /// Other arguments.
    Op& with(std::string_view name, Literal value);
    Op& with(std::string_view name, const Scalar& value) { return with(name, value.literal()); }
    Op& with(std::string_view name, Number auto value) { return with(name, Scalar(value)); }
    Op& with(std::string_view name, const Dims& values);

    /// An argument that is left out if it is empty.
    template <typename T>
    Op& with(std::string_view name, const std::optional<T>& value) {
        return value ? with(name, *value) : *this;
    }

    /// An argument that is left out unless it is true.
    Op& flag(std::string_view name, bool set) { return set ? with(name, true) : *this; }

    /// The fields of a factory's options that were set.
    Op& options(const TensorOptions& options);

    /// Runs it and returns its first result.
    Tensor run();

    /// The same, but as the overload `out_overload` if there is a destination.
    Tensor run(const Out& out, std::string_view out_overload = "out");

    /// Runs it and returns all its results.
    std::vector<Tensor> run_all();

    /// Runs an operator whose result is a truth value, as a branch.
    bool test();

    /// Throws an error that names the operator and its operands, as a failing step.
    [[noreturn]] void refuse(std::string_view reason);

private:
    Slot add_operand(std::string_view name, const Tensor& tensor);
    Op& add(std::string_view name, Literal value, Access access);
    std::span<const Tensor> operands() const { return {operands_.data(), operands_.size()}; }

    Call call_;
    boost::container::small_vector<Tensor, 4> operands_;
};

}  // namespace traceglass
