#include "core/trace/call.h"

#include <algorithm>
#include <bit>
#include <functional>

#include <boost/container_hash/hash.hpp>

namespace traceglass {
namespace {

std::uint64_t bits(double number) {
    return std::bit_cast<std::uint64_t>(number);
}

/// Mixes in the kinds of literal that commonly tell one call from another.
void mix(std::size_t& hash, const Literal& literal) {
    if (const auto* integer = literal.as<std::int64_t>()) {
        boost::hash_combine(hash, *integer);
    } else if (const auto* real = literal.as<double>()) {
        boost::hash_combine(hash, bits(*real));
    } else if (const auto* complex = literal.as<std::complex<double>>()) {
        boost::hash_combine(hash, bits(complex->real()) + 31 * bits(complex->imag()));
    } else if (const auto* text = literal.as<std::string>()) {
        boost::hash_combine(hash, std::hash<std::string>()(*text));
    } else if (const auto* list = literal.as<LiteralList>()) {
        for (const Literal& item : *list) {
            mix(hash, item);
        }
    }
    boost::hash_combine(hash, literal.index());
}

}  // namespace

bool Literal::operator==(const Literal& other) const {
    if (index() != other.index()) {
        return false;
    }
    return visit([&]<typename T>(const T& mine) {
        const T& theirs = *other.as<T>();
        if constexpr (std::is_same_v<T, double>) {
            return bits(mine) == bits(theirs);
        } else if constexpr (std::is_same_v<T, std::complex<double>>) {
            return bits(mine.real()) == bits(theirs.real()) &&
                   bits(mine.imag()) == bits(theirs.imag());
        } else {
            return mine == theirs;
        }
    });
}

const Argument* Call::find(std::string_view name) const {
    const auto found = std::ranges::find(arguments, name, &Argument::name);
    return found == arguments.end() ? nullptr : &*found;
}

std::size_t hash_value(const Call& call) {
    std::size_t hash = std::hash<std::string>()(call.op);
    for (const Argument& argument : call.arguments) {
        mix(hash, argument.value);
    }
    mix(hash, call.returned);
    if (!call.error.empty()) {
        boost::hash_combine(hash, call.error);
    }
    return hash;
}

}  // namespace traceglass
