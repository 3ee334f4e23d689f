// The JSON columns of a trace file. Each decoder throws on text that no encoder would write.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/tensor/error.h"
#include "core/tensor/window.h"
#include "core/trace/call.h"

namespace traceglass {

std::string encode_arguments(const std::vector<Argument>& arguments);
std::vector<Argument> decode_arguments(std::string_view text);

std::string encode_literal(const Literal& literal);
Literal decode_literal(std::string_view text);

std::string encode_traits(Traits traits);
Traits decode_traits(std::string_view text);

/// `[2,3]`. Every step has two such lists, so they do not go through the JSON library.
void encode_integers(const Dims& integers, std::string& text);
Dims decode_integers(std::string_view text);

/// The member of an enum that `name` stands for.
template <typename Names>
auto decode_name(const Names& names, std::string_view name) {
    if (const auto member = names.parse(name)) {
        return *member;
    }
    throw Error("'{}' is not a known name", name);
}

ScalarType decode_dtype(std::string_view name);

}  // namespace traceglass
