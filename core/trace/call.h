// What a step asked for: an operator and its typed arguments, with a slot for each tensor.
#pragma once

#include <complex>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/tensor/enum_names.h"
#include "core/tensor/options.h"

namespace traceglass {

/// A tensor argument: a position among the step's operands. Slots count up from 0 in the order in
/// which the arguments list them.
struct Slot {
    std::int32_t index = 0;
    bool operator==(const Slot&) const = default;
};

enum class MemoryFormat : std::uint8_t { Contiguous, Preserve, ChannelsLast, ChannelsLast3d };
inline constexpr auto kMemoryFormatNames = enum_names<MemoryFormat>(
    "contiguous_format", "preserve_format", "channels_last", "channels_last_3d");

/// An argument that a trace cannot hold, such as a generator, known by the name of its type.
struct Opaque {
    std::string type;
    bool operator==(const Opaque&) const = default;
};

/// How deeply lists may nest in an argument.
inline constexpr int kDeepestLiteral = 8;

struct Literal;
using LiteralList = std::vector<Literal>;
using LiteralVariant =
    std::variant<std::monostate, bool, std::int64_t, double, std::complex<double>, std::string,
                 ScalarType, Device, Layout, MemoryFormat, Slot, Opaque, LiteralList>;

/// The value of an argument. The default is None. A number may stand where ATen expects a tensor.
struct Literal : LiteralVariant {
    using LiteralVariant::LiteralVariant;

    /// The value if it has this type, else null.
    template <typename T>
    const T* as() const {
        return std::get_if<T>(static_cast<const LiteralVariant*>(this));
    }

    template <typename Visitor>
    decltype(auto) visit(Visitor&& visitor) const {
        return std::visit(visitor, static_cast<const LiteralVariant&>(*this));
    }

    bool is_none() const { return index() == 0; }

    /// Doubles compare by their bits, so NaN equals itself and -0 differs from 0.
    bool operator==(const Literal& other) const;
};

/// What a step does with the tensors of one argument.
enum class Access : std::uint8_t {
    Read,    ///< Reads the elements.
    View,    ///< Returns a view of it; reads the elements only if it has to copy.
    Shape,   ///< Uses the sizes and dtype alone.
    Write,   ///< Overwrites every element without reading it.
    Update,  ///< May read and may write any element.
};
inline constexpr auto kAccessNames = enum_names<Access>("read", "view", "shape", "write", "update");

inline bool is_read(Access access) {
    return access != Access::Shape && access != Access::Write;
}

inline bool is_written(Access access) {
    return access == Access::Write || access == Access::Update;
}

/// Named as in ATen's schema. Arguments left at their default may be missing.
struct Argument {
    std::string name;
    Literal value;
    Access access = Access::Read;

    bool operator==(const Argument&) const = default;
};

enum class StepKind : std::uint8_t {
    Operator,       ///< An ATen or custom operator.
    Constant,       ///< Data from outside became a tensor. It has no operands.
    Escape,         ///< A tensor's data left as a number, list, array or pointer.
    Branch,         ///< A tensor's data left as a truth value.
    ExternalWrite,  ///< Its operand was found changed through an array or pointer.
    Raise,          ///< The program raised outside any operator.
};
inline constexpr auto kStepKindNames =
    enum_names<StepKind>("operator", "constant", "escape", "branch", "external-write", "raise");

/// What a call does beyond computing its results from its operands.
struct Traits {
    bool random = false;         ///< It draws random numbers.
    bool dynamic_shape = false;  ///< The sizes of its results depend on its operands' elements.
    bool uninitialized = false;  ///< It allocates its results without writing them.
    bool internal = false;       ///< An escape or branch in PyTorch's own argument checks.
    bool remote = false;  ///< Other processes write its results, perhaps after it has returned.
    bool unseen = false;  ///< Code that cannot be seen may have written its result.

    bool operator==(const Traits&) const = default;
};

/// Steps that differ only in their tensors share one call.
struct Call {
    std::string op;        ///< `aten::add`; for an escape through a method, `Tensor.numpy`.
    std::string overload;  ///< `Tensor`, `out`; empty for the default one.
    std::vector<Argument> arguments;
    StepKind kind = StepKind::Operator;
    Traits traits;
    Literal returned;   ///< A result that is no tensor, such as the number from `item`.
    std::string error;  ///< What it raised, as `Type: message`; empty if it did not.

    /// The argument with this name, or null.
    const Argument* find(std::string_view name) const;

    bool operator==(const Call&) const = default;
};

std::size_t hash_value(const Call& call);

/// Calls `visit(Slot)` for each tensor in `literal`, in order.
template <typename Visit>
void for_each_slot(const Literal& literal, Visit&& visit) {
    if (const auto* slot = literal.as<Slot>()) {
        visit(*slot);
    } else if (const auto* list = literal.as<LiteralList>()) {
        for (const Literal& item : *list) {
            for_each_slot(item, visit);
        }
    }
}

inline bool has_tensors(const Argument& argument) {
    bool found = false;
    for_each_slot(argument.value, [&](Slot) { found = true; });
    return found;
}

/// Calls `visit(position, const Argument&)` for each operand of `call`, in order.
template <typename Visit>
void for_each_operand(const Call& call, Visit&& visit) {
    for (const Argument& argument : call.arguments) {
        for_each_slot(argument.value,
                      [&](Slot slot) { visit(static_cast<std::size_t>(slot.index), argument); });
    }
}

}  // namespace traceglass
