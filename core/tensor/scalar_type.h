// The element types of tensors, with their names and sizes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace traceglass {

/// The engine computes on the first ten. The others come from recordings, and are stored and shown.
enum class ScalarType : std::uint8_t {
    Float,
    Double,
    Half,
    BFloat16,
    Long,
    Int,
    Short,
    Char,
    Byte,
    Bool,
    UInt16,
    UInt32,
    UInt64,
    ComplexHalf,
    ComplexFloat,
    ComplexDouble,
    Float8_e4m3fn,
    Float8_e4m3fnuz,
    Float8_e5m2,
    Float8_e5m2fnuz,
    Float8_e8m0fnu,
    Unknown,  ///< Quantized and bit-packed types, whose contents are not recorded.
};

enum class ScalarKind : std::uint8_t { Bool, Signed, Unsigned, Floating, Complex, Unknown };

struct ScalarDescription {
    std::string_view scalar_name;
    std::string_view dtype_name;
    std::int64_t size;
    ScalarKind kind;
};

// In the order of the enumerators.
inline constexpr auto kScalarTypes = std::to_array<ScalarDescription>({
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
static_assert(kScalarTypes.size() == static_cast<std::size_t>(ScalarType::Unknown) + 1);

inline const ScalarDescription& describe_scalar(ScalarType type) {
    return kScalarTypes[static_cast<std::size_t>(type)];
}

/// ATen's name: `Float`, `Long`.
inline std::string_view scalar_name(ScalarType type) {
    return describe_scalar(type).scalar_name;
}

/// PyTorch's and NumPy's name: `float32`, `int64`.
inline std::string_view dtype_name(ScalarType type) {
    return describe_scalar(type).dtype_name;
}

/// The inverse of `dtype_name`.
std::optional<ScalarType> parse_dtype(std::string_view name);

/// Bytes per element.
inline std::int64_t element_size(ScalarType type) {
    return describe_scalar(type).size;
}

inline ScalarKind scalar_kind(ScalarType type) {
    return describe_scalar(type).kind;
}

inline bool is_floating(ScalarType type) {
    return scalar_kind(type) == ScalarKind::Floating;
}

/// Whether the engine computes on this type.
inline bool is_computable(ScalarType type) {
    return type <= ScalarType::Bool;
}

}  // namespace traceglass
