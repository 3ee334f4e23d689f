// A call's arguments, bound to the parameters of a definition and read by name.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/kernels/array/array.h"

namespace traceglass::kernels {

struct Parameter {
    std::string name;
    std::optional<Literal> fallback;  ///< Its default, unless it is required.
};

/// Gives the operand in a slot.
using Operands = FunctionRef<Array(Slot)>;

/// The tensors that an in-place or `out=` call writes, in the order of its results.
using Destinations = boost::container::small_vector<Slot, 3>;

/// What a call passes for each parameter of a definition.
struct Binding {
    static constexpr std::size_t kMostParameters = 20;

    std::array<const Literal*, kMostParameters> values;
    Destinations destinations;
    bool in_place = false;
};

/// Each getter throws if the argument is of another type.
class Arguments {
public:
    Arguments(std::span<const Parameter> parameters, const Binding& binding,
              const Operands& operands)
        : parameters_(parameters), binding_(binding), operands_(operands) {}

    std::span<const Parameter> parameters() const { return parameters_; }
    const Literal& literal(std::string_view name) const;

    /// Whether the definition has this parameter, and it is not None.
    bool has(std::string_view name) const;

    /// A tensor, or a number that stands for one.
    Array operator[](std::string_view name) const;
    Array at(std::size_t position) const;
    Array tensor_or(std::string_view name, const Array& fallback) const;
    std::optional<Array> optional(std::string_view name) const;
    std::vector<Array> tensors(std::string_view name) const;
    std::vector<std::optional<Array>> optional_tensors(std::string_view name) const;

    Index integer(std::string_view name) const;
    double real(std::string_view name) const;
    bool flag(std::string_view name) const;
    std::string_view text(std::string_view name) const;

    /// The position of a text argument among `choices`.
    std::size_t choice(std::string_view name,
                       std::initializer_list<std::string_view> choices) const;

    /// A list. None is empty, and a single integer is a list of one.
    Dims integers(std::string_view name) const;

    /// A list of `count` entries, where a single one stands for all.
    Dims integers(std::string_view name, Index count) const;

    /// The argument `dtype`; else that of the `out=` tensor; else `fallback`.
    ScalarType dtype(ScalarType fallback) const;

    /// The argument `memory_format`, or `fallback`.
    MemoryFormat memory_format(MemoryFormat fallback) const;

    bool in_place() const { return binding_.in_place; }

    /// Room for the only result: the call's destination, if it has this dtype and these sizes and
    /// may be written while `inputs` are read in step with it; else a new array with this window.
    Array result(const Window& window, ArrayRefs inputs = {}) const;

    /// Room for a result that differs from `self` in some elements: `self`, if the call is in place
    /// and no other operand shares its storage; else a copy.
    Array updated_self() const;

private:
    Array array_of(const Literal& value, std::string_view name) const;

    std::span<const Parameter> parameters_;
    const Binding& binding_;
    const Operands& operands_;
};

}  // namespace traceglass::kernels
