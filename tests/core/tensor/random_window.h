// Seeded windows of every kind, for property tests.
#pragma once

#include <cstdint>
#include <random>
#include <set>

#include "core/tensor/window.h"

namespace traceglass {

inline std::int64_t pick(std::mt19937& random, std::int64_t low, std::int64_t high) {
    return std::uniform_int_distribution(low, high)(random);
}

/// It may have gaps, overlaps, repeats or no elements. It ends before element 200.
inline Window random_window(std::mt19937& random, ScalarType dtype) {
    Window window{.dtype = dtype, .offset = pick(random, 0, 20)};
    for (std::int64_t rank = pick(random, 0, 3); rank > 0; --rank) {
        window.sizes.push_back(pick(random, 0, 19) == 0 ? 0 : pick(random, 1, 5));
        window.strides.push_back(pick(random, 0, 12));
    }
    return window;
}

/// The bytes under a window, found one element at a time.
inline std::set<std::int64_t> bytes_under(const Window& window) {
    std::set<std::int64_t> bytes;
    const std::int64_t size = element_size(window.dtype);
    for (std::int64_t position = 0; position < window.numel(); ++position) {
        for (std::int64_t byte = 0; byte < size; ++byte) {
            bytes.insert(offset_of(window, index_of(position, window.sizes)) * size + byte);
        }
    }
    return bytes;
}

}  // namespace traceglass
