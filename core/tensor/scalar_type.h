// The element types of tensors, with their names and sizes.
#pragma once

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

/// ATen's name: `Float`, `Long`.
std::string_view scalar_name(ScalarType type);

/// PyTorch's and NumPy's name: `float32`, `int64`.
std::string_view dtype_name(ScalarType type);

/// The inverse of `dtype_name`.
std::optional<ScalarType> parse_dtype(std::string_view name);

/// Bytes per element.
std::int64_t element_size(ScalarType type);

ScalarKind scalar_kind(ScalarType type);

inline bool is_floating(ScalarType type) {
    return scalar_kind(type) == ScalarKind::Floating;
}

/// Whether the engine computes on this type.
inline bool is_computable(ScalarType type) {
    return type <= ScalarType::Bool;
}

}  // namespace traceglass
