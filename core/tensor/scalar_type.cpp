#include "core/tensor/scalar_type.h"

#include <array>
#include <cstddef>

namespace traceglass {
namespace {

struct Description {
    std::string_view scalar_name;
    std::string_view dtype_name;
    std::int64_t size;
    ScalarKind kind;
};

// In the order of the enumerators.
constexpr auto kTypes = std::to_array<Description>({
    {"Float", "float32", 4, ScalarKind::Floating},
    {"Double", "float64", 8, ScalarKind::Floating},
    {"Half", "float16", 2, ScalarKind::Floating},
    {"BFloat16", "bfloat16", 2, ScalarKind::Floating},
    {"Long", "int64", 8, ScalarKind::Signed},
    {"Int", "int32", 4, ScalarKind::Signed},
    {"Short", "int16", 2, ScalarKind::Signed},
    {"Char", "int8", 1, ScalarKind::Signed},
    {"Byte", "uint8", 1, ScalarKind::Unsigned},
    {"Bool", "bool", 1, ScalarKind::Bool},
    {"UInt16", "uint16", 2, ScalarKind::Unsigned},
    {"UInt32", "uint32", 4, ScalarKind::Unsigned},
    {"UInt64", "uint64", 8, ScalarKind::Unsigned},
    {"ComplexHalf", "complex32", 4, ScalarKind::Complex},
    {"ComplexFloat", "complex64", 8, ScalarKind::Complex},
    {"ComplexDouble", "complex128", 16, ScalarKind::Complex},
    {"Float8_e4m3fn", "float8_e4m3fn", 1, ScalarKind::Floating},
    {"Float8_e4m3fnuz", "float8_e4m3fnuz", 1, ScalarKind::Floating},
    {"Float8_e5m2", "float8_e5m2", 1, ScalarKind::Floating},
    {"Float8_e5m2fnuz", "float8_e5m2fnuz", 1, ScalarKind::Floating},
    {"Float8_e8m0fnu", "float8_e8m0fnu", 1, ScalarKind::Floating},
    {"Unknown", "unknown", 1, ScalarKind::Unknown},
});
static_assert(kTypes.size() == static_cast<std::size_t>(ScalarType::Unknown) + 1);

const Description& describe(ScalarType type) {
    return kTypes[static_cast<std::size_t>(type)];
}

}  // namespace

std::string_view scalar_name(ScalarType type) {
    return describe(type).scalar_name;
}

std::string_view dtype_name(ScalarType type) {
    return describe(type).dtype_name;
}

std::optional<ScalarType> parse_dtype(std::string_view name) {
    for (std::size_t i = 0; i < kTypes.size(); ++i) {
        if (kTypes[i].dtype_name == name) {
            return static_cast<ScalarType>(i);
        }
    }
    return std::nullopt;
}

std::int64_t element_size(ScalarType type) {
    return describe(type).size;
}

ScalarKind scalar_kind(ScalarType type) {
    return describe(type).kind;
}

}  // namespace traceglass
