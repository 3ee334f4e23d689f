// The Float loops that are compiled once for each instruction set, and chosen at run time.
#pragma once

#include <cstdint>

// Compiles one function for AVX2. What it calls is either inlined or runs as on any other CPU.
#ifdef __x86_64__
#define TRACEGLASS_AVX2 [[gnu::target("avx2,f16c")]]
#else
#define TRACEGLASS_AVX2
#endif

namespace traceglass::kernels::simd {

using Index = std::int64_t;

/// Computes `count` adjacent elements from as many of each input. The output may be an input.
using BlockLoop = void (*)(void* output, const void* const* inputs, Index count);

/// `result = left × panel`, or `+=`. Strides count elements.
struct PanelProduct {
    float* result;
    Index result_stride;
    const float* left;
    Index left_row_stride;
    Index left_column_stride;
    const float* panel;  ///< Each row must be readable up to a multiple of `lanes` columns.
    Index panel_stride;
    Index rows;
    Index columns;  ///< At most `panel_width`.
    Index depth;
    bool accumulate;
};

struct Routines {
    Index lanes;
    Index panel_width;
    void (*multiply)(const PanelProduct& product);
    float (*dot)(const float* first, const float* second, Index count);

    /// Element (row, column) of `from` becomes element (column, row) of `to`.
    void (*transpose)(float* to, Index to_stride, const float* from, Index from_stride, Index rows,
                      Index columns);

    /// `result[i] = start + sum of weights[tap] * source[i + offsets[tap]]`. It reads and writes up
    /// to a multiple of `lanes` elements.
    void (*filter)(float* result, const float* source, Index count, const float* weights,
                   const Index* offsets, Index taps, float start);

    double (*sum)(const float* values, Index count);
    double (*squared_deviation)(const float* values, Index count, float mean);

    /// Ignores NaN.
    float (*maximum)(const float* values, Index count);

    /// `result = exp(values - shift)`. Returns the sum of the results.
    double (*shifted_exp)(float* result, const float* values, Index count, float shift);

    /// `result = (values - shift) * scale * weights + biases`, where the last two may be null.
    void (*normalize)(float* result, const float* values, Index count, float shift, float scale,
                      const float* weights, const float* biases);

    /// Each takes the parameters of the operator with its name.
    BlockLoop exp;
    BlockLoop log;
    BlockLoop sin;
    BlockLoop cos;
    BlockLoop erf;
    BlockLoop tanh;
    BlockLoop sigmoid;
    BlockLoop silu;
    BlockLoop mish;
    BlockLoop gelu;
    BlockLoop gelu_tanh;
    BlockLoop elu;
    BlockLoop softplus;
    BlockLoop gelu_backward;
    BlockLoop silu_backward;
};

/// Those of the best instruction set that this CPU has. The environment variable TRACEGLASS_CPU
/// lowers the choice to `avx2` or `baseline`.
const Routines& routines();

/// Whether functions marked TRACEGLASS_AVX2 may run.
bool has_avx2();

}  // namespace traceglass::kernels::simd
