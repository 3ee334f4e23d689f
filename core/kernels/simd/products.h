// The inner loops of matrix products and filters.
#pragma once

#include "core/kernels/simd/vector.h"

namespace traceglass::kernels::simd::TRACEGLASS_BUILD {

// A tile of the product fills three quarters of the registers: 32 with AVX-512, else 16.
inline constexpr int kTileRows = 6;
inline constexpr int kTileVectors = kLanes == 16 ? 4 : 2;

template <int Rows, int Vectors>
void multiply_tile(const PanelProduct& product, Index row) {
    Vector sums[Rows][Vectors] = {};
    const float* left = product.left + row * product.left_row_stride;
    const float* panel = product.panel;
    for (Index step = 0; step < product.depth; ++step) {
        Vector right[Vectors];
#pragma GCC unroll 4
        for (int v = 0; v < Vectors; ++v) {
            right[v] = load(panel + v * kLanes);
        }
#pragma GCC unroll 6
        for (int r = 0; r < Rows; ++r) {
            const Vector factor = splat(left[r * product.left_row_stride]);
#pragma GCC unroll 4
            for (int v = 0; v < Vectors; ++v) {
                sums[r][v] += factor * right[v];
            }
        }
        left += product.left_column_stride;
        panel += product.panel_stride;
    }
    // Whole vectors go straight to the result. A last, partial one goes through memory, so that no
    // call keeps the sums out of registers.
    const Index whole = product.columns / kLanes;
    float* const result = product.result + row * product.result_stride;
    const Index stride = product.result_stride;
    const bool accumulate = product.accumulate;
    float rest[Rows][kLanes];
#pragma GCC unroll 6
    for (int r = 0; r < Rows; ++r) {
#pragma GCC unroll 4
        for (int v = 0; v < Vectors; ++v) {
            float* const target = result + r * stride + v * kLanes;
            if (v < Vectors - 1 || whole == Vectors) {
                store(target, accumulate ? load(target) + sums[r][v] : sums[r][v]);
            } else {
                store(rest[r], sums[r][v]);
            }
        }
    }
    for (int r = 0; r < Rows && whole < Vectors; ++r) {
        float* const target = result + r * stride + whole * kLanes;
        for (Index lane = 0; lane < product.columns % kLanes; ++lane) {
            target[lane] = accumulate ? target[lane] + rest[r][lane] : rest[r][lane];
        }
    }
}

template <int Vectors, int Rows = kTileRows>
void multiply_rows(const PanelProduct& product, Index row = 0) {
    for (; row + Rows <= product.rows; row += Rows) {
        multiply_tile<Rows, Vectors>(product, row);
    }
    if constexpr (Rows > 1) {
        multiply_rows<Vectors, Rows - 1>(product, row);
    }
}

template <int Vectors = kTileVectors>
void multiply(const PanelProduct& product) {
    if constexpr (Vectors > 1) {
        if (product.columns <= (Vectors - 1) * kLanes) {
            return multiply<Vectors - 1>(product);
        }
    }
    multiply_rows<Vectors>(product);
}

inline void transpose_tile(float* to, Index to_stride, const float* from, Index from_stride) {
    Vector rows[kLanes];
#pragma GCC unroll 16
    for (int r = 0; r < kLanes; ++r) {
        rows[r] = load(from + r * from_stride);
    }
#pragma GCC unroll 4
    for (int width = kLanes; width > 1; width /= 2) {
        Vector mixed[kLanes];
#pragma GCC unroll 8
        for (int r = 0; r < kLanes / 2; ++r) {
            mixed[2 * r] = interleave<0>(rows[r], rows[r + kLanes / 2]);
            mixed[2 * r + 1] = interleave<1>(rows[r], rows[r + kLanes / 2]);
        }
#pragma GCC unroll 16
        for (int r = 0; r < kLanes; ++r) {
            rows[r] = mixed[r];
        }
    }
#pragma GCC unroll 16
    for (int r = 0; r < kLanes; ++r) {
        store(to + r * to_stride, rows[r]);
    }
}

inline void transpose(float* to, Index to_stride, const float* from, Index from_stride, Index rows,
                      Index columns) {
    if (rows < kLanes || columns < kLanes) {
        for (Index r = 0; r < rows; ++r) {
            for (Index c = 0; c < columns; ++c) {
                to[c * to_stride + r] = from[r * from_stride + c];
            }
        }
        return;
    }
    // The last tile in each direction overlaps the one before it.
    for (Index row = 0; row < rows; row += kLanes) {
        const Index r = row + kLanes <= rows ? row : rows - kLanes;
        for (Index column = 0; column < columns; column += kLanes) {
            const Index c = column + kLanes <= columns ? column : columns - kLanes;
            transpose_tile(to + c * to_stride + r, to_stride, from + r * from_stride + c,
                           from_stride);
        }
    }
}

template <int Vectors = 8>
void filter(float* result, const float* source, Index count, const float* weights,
            const Index* offsets, Index taps, float start) {
    Index done = 0;
    for (; done + (Vectors - 1) * kLanes < count; done += Vectors * kLanes) {
        Vector sums[Vectors] = {};
        for (Index tap = 0; tap < taps; ++tap) {
#pragma GCC unroll 8
            for (int v = 0; v < Vectors; ++v) {
                sums[v] += weights[tap] * load(source + offsets[tap] + done + v * kLanes);
            }
        }
#pragma GCC unroll 8
        for (int v = 0; v < Vectors; ++v) {
            store(result + done + v * kLanes, sums[v] + start);
        }
    }
    if constexpr (Vectors > 1) {
        filter<Vectors / 2>(result + done, source + done, count - done, weights, offsets, taps,
                            start);
    }
}

}  // namespace traceglass::kernels::simd::TRACEGLASS_BUILD
