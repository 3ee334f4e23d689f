#include "core/kernels/array/gemm.h"

#include <algorithm>

#include <Eigen/Core>

#include "core/kernels/array/elementwise.h"
#include "core/kernels/array/shapes.h"

namespace traceglass::kernels {
namespace {

// A block of the right factor stays in the second-level cache while all rows of the left pass it.
constexpr Index kBlockDepth = 256;
constexpr Index kBlockWidth = 256;
// Rows of a block are a cache line longer, so that they do not compete for the same cache sets.
constexpr Index kBlockStride = kBlockWidth + 16;
// With so few rows each element of the right factor is used about once, and packing cannot pay.
constexpr Index kFewRows = 6;
// A factor this narrow is as good as packed.
constexpr Index kNarrow = 64;

template <typename T>
void multiply_with_eigen(const Matrix& result, const Matrix& left, const Matrix& right,
                         bool accumulate) {
    using Dense = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
    using Rows = Eigen::Map<Dense, Eigen::Unaligned, Eigen::OuterStride<>>;
    using Anyhow = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
    const Dense factor = Eigen::Map<Dense, Eigen::Unaligned, Anyhow>(
        left.row<T>(0), left.rows, left.columns, Anyhow(left.row_stride, left.column_stride));
    Rows target(result.row<T>(0), result.rows, result.columns, result.row_stride);
    if (!accumulate) {
        target.setZero();
    }
    target.noalias() += factor * Rows(right.row<T>(0), right.rows, right.columns, right.row_stride);
}

// The rows of `right` are dense, and can be read up to a whole number of vectors.
void multiply_block(const Matrix& result, const Matrix& left, const Matrix& right,
                    bool accumulate) {
    if (result.dtype == ScalarType::Double) {
        return multiply_with_eigen<double>(result, left, right, accumulate);
    }
    if (result.dtype == ScalarType::Long) {
        return multiply_with_eigen<Index>(result, left, right, accumulate);
    }
    const simd::Routines& routines = simd::routines();
    for (Index column = 0; column < result.columns; column += routines.panel_width) {
        routines.multiply(
            {result.row<float>(0) + column, result.row_stride, left.row<float>(0), left.row_stride,
             left.column_stride, right.row<float>(0) + column, right.row_stride, result.rows,
             std::min(routines.panel_width, result.columns - column), left.columns, accumulate});
    }
}

void copy_rows(const Matrix& to, const Matrix& from) {
    const Index to_width = element_size(to.dtype);
    const Index from_width = element_size(from.dtype);
    for (Index row = 0; row < from.rows; ++row) {
        convert({to.data + row * to.row_stride * to_width, to.dtype, to_width},
                {from.data + row * from.row_stride * from_width, from.dtype,
                 from.column_stride * from_width},
                from.columns);
    }
}

// Copies into a block. Dense columns are transposed, a few at a time if they need converting.
void pack_matrix(const Matrix& block, const Matrix& from) {
    if (block.dtype != ScalarType::Float || from.row_stride != 1 || from.column_stride == 1) {
        return copy_rows(block, from);
    }
    constexpr Index kColumns = 16;
    alignas(64) float converted[kColumns][kBlockDepth];
    for (Index column = 0; column < from.columns; column += kColumns) {
        const Index count = std::min(kColumns, from.columns - column);
        Matrix source = from.block(0, column, from.rows, count).transposed();
        if (source.dtype != ScalarType::Float) {
            const Matrix floats{reinterpret_cast<std::byte*>(converted), block.dtype, count,
                                from.rows, kBlockDepth};
            copy_rows(floats, source);
            source = floats;
        }
        simd::routines().transpose(block.row<float>(0) + column, block.row_stride,
                                   source.row<float>(0), source.row_stride, count, from.rows);
    }
}

void multiply_by_dots(const Matrix& result, const Matrix& left, const Matrix& right,
                      bool accumulate) {
    const Matrix columns = right.transposed();
    parallel_for(result.columns, left.rows * left.columns, [&](Index column) {
        for (Index row = 0; row < result.rows; ++row) {
            float& target = result.row<float>(row)[column];
            target = (accumulate ? target : 0) + simd::routines().dot(left.row<float>(row),
                                                                      columns.row<float>(column),
                                                                      left.columns);
        }
    });
}

// Takes a few rows of `right` at a time, so that the processor sees a few streams to prefetch.
void multiply_unpacked(const Matrix& result, const Matrix& left, const Matrix& right,
                       bool accumulate) {
    constexpr Index kStreams = 16;
    const Index lanes = simd::routines().lanes;

    const Index share = ceil_div(result.columns / lanes, thread_count()) * lanes;
    parallel_for(
        ceil_div(result.columns, share), left.rows * left.columns * share / 8, [&](Index i) {
            const Index width = std::min(share, result.columns - i * share);
            for (Index step = 0; step < right.rows; step += kStreams) {
                const Index steps = std::min(kStreams, right.rows - step);
                multiply_block(result.block(0, i * share, result.rows, width),
                               left.block(0, step, left.rows, steps),
                               right.block(step, i * share, steps, width), accumulate || step > 0);
            }
        });
}

// The length of equal parts of `total` that are no longer than `most`, and multiples of `unit`.
Index part_length(Index total, Index most, Index unit) {
    return ceil_div(ceil_div(total, ceil_div(total, most)), unit) * unit;
}

// The arrays are the result and its two factors.
void multiply_batches(const std::array<const Array*, 3>& arrays, bool accumulate) {
    const auto corners = [&](std::size_t i) {
        const Array& array = *arrays[i];
        return array.with(
            array.Window::narrow(array.rank() - 1, 0, 1).narrow(array.rank() - 2, 0, 1));
    };
    const std::array matrices{matrix_of(*arrays[0]), matrix_of(*arrays[1]), matrix_of(*arrays[2])};
    const auto multiply_each = [&](const Run& run, Index length) {
        std::array moved = matrices;
        for (Index item = 0; item < length; ++item) {
            for (std::size_t i = 0; i < moved.size(); ++i) {
                moved[i].data = run[i].data + item * run[i].stride;
            }
            multiply(moved[0], moved[1], moved[2], accumulate);
        }
    };
    const std::array firsts{corners(0), corners(1), corners(2)};
    for_each_run(std::array{&firsts[0], &firsts[1], &firsts[2]}, multiply_each, Order::Any,
                 matrices[0].rows * matrices[0].columns * matrices[1].columns / 16);
}

}  // namespace

Matrix Matrix::block(Index row, Index column, Index height, Index width) const {
    const Index skipped = (row * row_stride + column * column_stride) * element_size(dtype);
    return {data + skipped, dtype, height, width, row_stride, column_stride};
}

Matrix Matrix::transposed() const {
    return {data, dtype, columns, rows, column_stride, row_stride};
}

Matrix matrix_of(const Array& array) {
    const Index last = array.rank() - 1;
    return {array.bytes(),           array.dtype,        array.sizes[last - 1], array.sizes[last],
            array.strides[last - 1], array.strides[last]};
}

void multiply(const Matrix& result, const Matrix& left, Packer right, bool accumulate) {
    if (result.rows == 0 || result.columns == 0) {
        return;
    }
    // Threads share out the columns, or the rows if there are too few blocks to go round evenly.
    const Index threads = thread_count();
    const Index panel = simd::routines().panel_width;
    const bool by_rows = result.rows > result.columns && result.columns < kBlockWidth * threads;
    const Index share = by_rows ? result.columns : ceil_div(result.columns, threads);
    const Index width = part_length(share, kBlockWidth, panel);
    const Index height =
        by_rows ? part_length(result.rows, ceil_div(result.rows, threads), kFewRows) : result.rows;
    const Index total_depth = std::max<Index>(left.columns, 1);
    const Index depth = part_length(total_depth, kBlockDepth, 16);
    const Index across = ceil_div(result.columns, width);
    parallel_for(
        across * ceil_div(result.rows, height), height * width * total_depth / 16, [&](Index i) {
            thread_local const Array buffer =
                zeros(ScalarType::Double, {kBlockDepth, kBlockStride});
            const Index row = i / across * height;
            const Index column = i % across * width;
            const Matrix target = result.block(row, column, std::min(height, result.rows - row),
                                               std::min(width, result.columns - column));
            for (Index step = 0; step < total_depth; step += depth) {
                const Matrix block{buffer.bytes(), result.dtype,
                                   std::min(depth, left.columns - step), target.columns,
                                   kBlockStride};
                right(block, step, column);
                multiply_block(target, left.block(row, step, target.rows, block.rows), block,
                               accumulate || step > 0);
            }
        });
}

void multiply(const Matrix& result, const Matrix& left, const Matrix& right, bool accumulate) {
    const bool is_plain = right.dtype == ScalarType::Float && right.rows > 0 && right.columns > 0;
    const Index whole = right.columns / simd::routines().lanes * simd::routines().lanes;
    if (is_plain && right.column_stride == 1 && whole == right.columns &&
        right.row_stride <= kNarrow && left.rows * left.columns <= kNarrow * kBlockDepth) {
        return multiply_block(result, left, right, accumulate);
    }
    if (is_plain && right.column_stride == 1 && whole > 0 && left.rows <= kFewRows) {
        multiply_unpacked(result.block(0, 0, result.rows, whole), left,
                          right.block(0, 0, right.rows, whole), accumulate);
        const Index rest = right.columns - whole;
        return multiply(result.block(0, whole, result.rows, rest), left,
                        right.block(0, whole, right.rows, rest), accumulate);
    }
    if (is_plain && right.row_stride == 1 && left.column_stride == 1 &&
        std::min(left.rows, right.columns) <= kFewRows / 2) {
        return multiply_by_dots(result, left, right, accumulate);
    }
    const auto pack = [&](const Matrix& block, Index row, Index column) {
        pack_matrix(block, right.block(row, column, block.rows, block.columns));
    };
    multiply(result, left, pack, accumulate);
}

Array matmul(const Array& left, const Array& right, const std::optional<Array>& start) {
    require(left.rank() >= 2 && right.rank() >= 2, "a matrix must have at least 2 dimensions");
    if (left.dtype != compute_type(left.dtype)) {
        return matmul(widened(left), right, start);
    }
    const Matrix first = matrix_of(left);
    const Matrix second = matrix_of(right);
    require(first.columns == second.rows, "{}×{} and {}×{} matrices cannot be multiplied",
            first.rows, first.columns, second.rows, second.columns);
    Dims sizes{first.rows, second.columns};
    if (left.rank() > 2 || right.rank() > 2) {
        sizes = joined(
            broadcast(part(left.sizes, 0, left.rank() - 2), part(right.sizes, 0, right.rank() - 2)),
            sizes);
    }
    Array result = empty(left.dtype, sizes);
    if (start) {
        assign(result, *start);
    }
    if (result.rank() > 2 && result.numel() > 0) {
        multiply_batches({&result, &left, &right}, start.has_value());
    } else if (computing() && result.numel() > 0) {
        multiply(matrix_of(result), first, second, start.has_value());
    }
    return result;
}

Array linear(const Array& input, const Array& weight, const std::optional<Array>& bias) {
    require_rank(weight, "a weight", 2, 2);
    const Index features = input.size(-1);
    const Dims leading = part(input.sizes, 0, input.rank() - 1);
    return matmul(input.reshape({product(leading), features}), weight.transpose(), bias)
        .reshape(joined(leading, {weight.size(0)}));
}

}  // namespace traceglass::kernels
