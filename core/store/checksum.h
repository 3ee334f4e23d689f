// The hash that identifies and guards stored bytes.
#pragma once

#include <array>
#include <cstddef>
#include <span>

namespace traceglass {

using Checksum = std::array<std::byte, 16>;

/// XXH3-128, in its canonical big-endian form.
Checksum checksum(std::span<const std::byte> bytes);

}  // namespace traceglass
