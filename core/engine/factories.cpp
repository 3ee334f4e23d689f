#include "core/engine/factories.h"

#include "core/kernels/kernels.h"

namespace traceglass {

void manual_seed(std::uint64_t seed) {
    kernels::set_seed(seed);
}

}  // namespace traceglass
