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

Tensor flatten(const Tensor& self, std::int64_t start_dim) {
    std::int64_t count = size(self, start_dim);
    Dims sizes = self.sizes();
    for (auto after = start_dim < 0 ? -start_dim - 1 : self.rank() - start_dim - 1; after > 0;
         --after) {
        count *= sizes.back();
        sizes.pop_back();
    }
    sizes.back() = count;
    return reshape(self, sizes);
}

}  // namespace traceglass
