#include "core/engine/movement.h"

#include <fmt/core.h>

namespace traceglass {

std::int64_t size(const Tensor& self, std::int64_t dim) {
    if (!self.defined() || dim < -self.rank() || dim >= self.rank()) {
        Op("size", "int")
            .read("self", self)
            .with("dim", dim)
            .refuse(fmt::format("it has no dimension {}", dim));
    }
    return self.sizes()[dim < 0 ? dim + self.rank() : dim];
}

}  // namespace traceglass
