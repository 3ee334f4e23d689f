#include "core/tensor/scalar_type.h"

namespace traceglass {

std::optional<ScalarType> parse_dtype(std::string_view name) {
    for (std::size_t i = 0; i < kScalarTypes.size(); ++i) {
        if (kScalarTypes[i].dtype_name == name) {
            return static_cast<ScalarType>(i);
        }
    }
    return std::nullopt;
}

}  // namespace traceglass
