#include "core/store/checksum.h"

#include <bit>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace traceglass {

Checksum checksum(std::span<const std::byte> bytes) {
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, XXH3_128bits(bytes.data(), bytes.size()));
    return std::bit_cast<Checksum>(canonical);
}

}  // namespace traceglass
