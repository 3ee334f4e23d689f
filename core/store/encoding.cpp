#include "core/store/encoding.h"

#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace traceglass {
namespace {

using Json = nlohmann::json;

constexpr auto kTraitNames = std::to_array<std::pair<std::string_view, bool Traits::*>>({
    {"random", &Traits::random},
    {"dynamic-shape", &Traits::dynamic_shape},
    {"uninitialized", &Traits::uninitialized},
    {"internal", &Traits::internal},
    {"remote", &Traits::remote},
    {"unseen", &Traits::unseen},
});

Json tagged(const char* tag, Json value) {
    return Json::object({{tag, std::move(value)}});
}

struct LiteralEncoder {
    Json operator()(std::monostate) const { return nullptr; }
    Json operator()(bool truth) const { return truth; }
    Json operator()(std::int64_t integer) const { return integer; }
    Json operator()(double real) const {
        return std::isfinite(real) ? Json(real) : tagged("float", fmt::to_string(real));
    }
    Json operator()(std::complex<double> number) const {
        return tagged("complex", Json::array({(*this)(number.real()), (*this)(number.imag())}));
    }
    Json operator()(const std::string& text) const { return text; }
    Json operator()(ScalarType dtype) const { return tagged("dtype", dtype_name(dtype)); }
    Json operator()(Device device) const { return tagged("device", device_name(device)); }
    Json operator()(Layout layout) const { return tagged("layout", kLayoutNames[layout]); }
    Json operator()(MemoryFormat format) const {
        return tagged("memory_format", kMemoryFormatNames[format]);
    }
    Json operator()(Slot slot) const { return tagged("operand", slot.index); }
    Json operator()(const Opaque& opaque) const { return tagged("opaque", opaque.type); }
    Json operator()(const LiteralList& list) const {
        Json items = Json::array();
        for (const Literal& item : list) {
            items.push_back(item.visit(*this));
        }
        return items;
    }
};

double real_from(const Json& json) {
    if (json.is_number()) {
        return json.get<double>();
    }
    const auto text = json.at("float").get<std::string>();
    double real = std::numeric_limits<double>::quiet_NaN();
    std::from_chars(text.data(), text.data() + text.size(), real);
    return real;
}

Literal tagged_from(const Json& json) {
    if (json.size() != 1) {
        throw Error("an argument has no type");
    }
    const std::string& tag = json.begin().key();
    const Json& value = json.front();
    if (tag == "operand") {
        return Slot{value.get<std::int32_t>()};
    }
    if (tag == "float") {
        return real_from(json);
    }
    if (tag == "complex") {
        return std::complex(real_from(value.at(0)), real_from(value.at(1)));
    }
    const auto name = value.get<std::string>();
    if (tag == "dtype") {
        return decode_dtype(name);
    }
    if (tag == "device") {
        return parse_device(name);
    }
    if (tag == "layout") {
        return decode_name(kLayoutNames, name);
    }
    if (tag == "memory_format") {
        return decode_name(kMemoryFormatNames, name);
    }
    if (tag == "opaque") {
        return Opaque{name};
    }
    throw Error("an argument has the unknown type '{}'", tag);
}

Literal literal_from(const Json& json, int depth = 0) {
    if (json.is_null()) {
        return {};
    }
    if (json.is_boolean()) {
        return json.get<bool>();
    }
    if (json.is_number()) {
        return json.is_number_float() ? Literal(json.get<double>())
                                      : Literal(json.get<std::int64_t>());
    }
    if (json.is_string()) {
        return json.get<std::string>();
    }
    if (json.is_object()) {
        return tagged_from(json);
    }
    if (depth == kDeepestLiteral) {
        throw Error("an argument has lists nested more than {} deep", kDeepestLiteral);
    }
    LiteralList list;
    for (const Json& item : json) {
        list.push_back(literal_from(item, depth + 1));
    }
    return list;
}

std::string dump(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// Parses `text` and passes it to `decode`.
template <typename Decode>
auto decode_json(std::string_view text, Decode decode) {
    try {
        return decode(Json::parse(text));
    } catch (const Json::exception&) {
        throw Error("a call's JSON is malformed");
    }
}

}  // namespace

std::string encode_arguments(const std::vector<Argument>& arguments) {
    Json list = Json::array();
    for (const Argument& argument : arguments) {
        Json& entry = list.emplace_back();
        entry["name"] = argument.name;
        entry["value"] = argument.value.visit(LiteralEncoder());
        if (argument.access != Access::Read) {
            entry["access"] = kAccessNames[argument.access];
        }
    }
    return dump(list);
}

std::vector<Argument> decode_arguments(std::string_view text) {
    return decode_json(text, [](const Json& list) {
        std::vector<Argument> arguments;
        for (const Json& entry : list) {
            arguments.push_back({entry.at("name").get<std::string>(),
                                 literal_from(entry.at("value")),
                                 decode_name(kAccessNames, entry.value("access", "read"))});
        }
        return arguments;
    });
}

std::string encode_literal(const Literal& literal) {
    return dump(literal.visit(LiteralEncoder()));
}

Literal decode_literal(std::string_view text) {
    return decode_json(text, [](const Json& json) { return literal_from(json); });
}

std::string encode_traits(Traits traits) {
    Json names = Json::array();
    for (const auto& [name, member] : kTraitNames) {
        if (traits.*member) {
            names.push_back(name);
        }
    }
    return dump(names);
}

Traits decode_traits(std::string_view text) {
    return decode_json(text, [](const Json& names) {
        Traits traits;
        for (const Json& given : names) {
            for (const auto& [name, member] : kTraitNames) {
                traits.*member = traits.*member || given.get<std::string>() == name;
            }
        }
        return traits;
    });
}

void encode_integers(const Dims& integers, std::string& text) {
    text = '[';
    for (const std::int64_t integer : integers) {
        const fmt::format_int digits(integer);
        text.append(text.size() > 1 ? 1 : 0, ',').append(digits.data(), digits.size());
    }
    text += ']';
}

Dims decode_integers(std::string_view text) {
    Dims integers;
    if (text == "[]") {
        return integers;
    }
    const char* at = text.data();
    const char* end = at + text.size();
    for (char separator = '['; at != end && *at == separator; separator = ',') {
        const auto [next, error] = std::from_chars(at + 1, end, integers.emplace_back());
        if (error != std::errc()) {
            break;
        }
        at = next;
    }
    if (integers.empty() || std::string_view(at, end) != "]") {
        throw Error("a list of numbers is malformed");
    }
    return integers;
}

ScalarType decode_dtype(std::string_view name) {
    if (const auto dtype = parse_dtype(name)) {
        return *dtype;
    }
    throw Error("'{}' is not a known dtype", name);
}

}  // namespace traceglass
