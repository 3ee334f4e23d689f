#include "core/kernels/dispatch/arguments.h"

#include <algorithm>

#include "core/kernels/array/shapes.h"

namespace traceglass::kernels {
namespace {

template <typename T>
const T& expect(const Literal& value, std::string_view name, std::string_view kind) {
    const T* typed = value.as<T>();
    if (typed == nullptr) {
        throw Error("{} must be {}", name, kind);
    }
    return *typed;
}

Index integer_of(const Literal& value, std::string_view name) {
    const bool* truth = value.as<bool>();
    return truth != nullptr ? Index{*truth} : expect<Index>(value, name, "an integer");
}

}  // namespace

const Literal& Arguments::literal(std::string_view name) const {
    static const Literal none;
    const auto found = std::ranges::find(parameters_, name, &Parameter::name);
    return found == parameters_.end() ? none : *binding_.values[found - parameters_.begin()];
}

bool Arguments::has(std::string_view name) const {
    return !literal(name).is_none();
}

Array Arguments::array_of(const Literal& value, std::string_view name) const {
    if (const auto* slot = value.as<Slot>()) {
        return operands_(*slot);
    }
    if (const auto* number = value.as<Index>()) {
        return *number;
    }
    if (const auto* truth = value.as<bool>()) {
        return Array(*truth);
    }
    return expect<double>(value, name, "a tensor or a number");
}

Array Arguments::operator[](std::string_view name) const {
    return array_of(literal(name), name);
}

Array Arguments::at(std::size_t position) const {
    return array_of(*binding_.values[position], parameters_[position].name);
}

Array Arguments::tensor_or(std::string_view name, const Array& fallback) const {
    return has(name) ? (*this)[name] : fallback;
}

std::optional<Array> Arguments::optional(std::string_view name) const {
    return has(name) ? std::optional((*this)[name]) : std::nullopt;
}

std::vector<Array> Arguments::tensors(std::string_view name) const {
    std::vector<Array> arrays;
    for (const Literal& item : expect<LiteralList>(literal(name), name, "a list")) {
        arrays.push_back(array_of(item, name));
    }
    return arrays;
}

std::vector<std::optional<Array>> Arguments::optional_tensors(std::string_view name) const {
    std::vector<std::optional<Array>> arrays;
    for (const Literal& item : expect<LiteralList>(literal(name), name, "a list")) {
        arrays.push_back(item.is_none() ? std::nullopt : std::optional(array_of(item, name)));
    }
    return arrays;
}

Index Arguments::integer(std::string_view name) const {
    return integer_of(literal(name), name);
}

double Arguments::real(std::string_view name) const {
    const Literal& value = literal(name);
    if (const auto* number = value.as<double>()) {
        return *number;
    }
    const auto* whole = value.as<Index>();
    return whole != nullptr ? static_cast<double>(*whole) : array_of(value, name).real();
}

bool Arguments::flag(std::string_view name) const {
    return has(name) && integer(name) != 0;
}

std::string_view Arguments::text(std::string_view name) const {
    return expect<std::string>(literal(name), name, "a string");
}

std::size_t Arguments::choice(std::string_view name,
                              std::initializer_list<std::string_view> choices) const {
    const auto* found = std::ranges::find(choices, text(name));
    require(found != choices.end(), "{} cannot be '{}'", name, text(name));
    return found - choices.begin();
}

Dims Arguments::integers(std::string_view name) const {
    const Literal& value = literal(name);
    Dims values;
    if (const auto* list = value.as<LiteralList>()) {
        for (const Literal& item : *list) {
            values.push_back(integer_of(item, name));
        }
    } else if (!value.is_none()) {
        values.push_back(integer_of(value, name));
    }
    return values;
}

Dims Arguments::integers(std::string_view name, Index count) const {
    const Dims values = integers(name);
    require(values.size() == 1 || std::ssize(values) == count,
            "{} must have {} entries, but has {}", name, count, values.size());
    return values.size() == 1 ? Dims(count, values.front()) : values;
}

ScalarType Arguments::dtype(ScalarType fallback) const {
    const bool written = !binding_.destinations.empty();
    if (written) {
        fallback = operands_(binding_.destinations.front()).dtype;
    }
    if (!has("dtype")) {
        return fallback;
    }
    const ScalarType given = expect<ScalarType>(literal("dtype"), "dtype", "a dtype");
    require(!written || given == fallback, "dtype is {}, but the destination is {}",
            scalar_name(given), scalar_name(fallback));
    return given;
}

MemoryFormat Arguments::memory_format(MemoryFormat fallback) const {
    const Literal& value = literal("memory_format");
    return value.is_none() ? fallback
                           : expect<MemoryFormat>(value, "memory_format", "a memory format");
}

Array Arguments::result(const Window& window, ArrayRefs inputs) const {
    if (binding_.destinations.size() == 1) {
        Array destination = operands_(binding_.destinations.front());
        const auto in_the_way = [&](const Array* input) {
            return overlaps_partly(destination, *input);
        };
        if (destination.dtype == window.dtype && destination.sizes == window.sizes &&
            std::ranges::none_of(inputs, in_the_way)) {
            return destination;
        }
    }
    return allocate(window);
}

Array Arguments::updated_self() const {
    Array self = at(0);
    bool shared = false;
    for (const Literal* value : std::span(binding_.values.data(), parameters_.size()).subspan(1)) {
        for_each_slot(*value, [&](Slot slot) {
            shared = shared || operands_(slot).storage() == self.storage();
        });
    }
    return in_place() && !shared ? self : self.clone();
}

}  // namespace traceglass::kernels
