// The part of a tensor that a table can show: at most two dimensions of it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/tensor/window.h"

namespace traceglass {

struct TensorSlice {
    /// The most rows or columns. A longer dimension is shown a range at a time.
    static constexpr std::int64_t kLongest = 1'000'000;

    struct Axis {
        bool kept = false;  ///< A range; otherwise the one index `start`.
        std::int64_t start = 0;
        std::int64_t length = 1;
    };

    /// Keeps the last two dimensions that are longer than 1.
    static TensorSlice initial(const Dims& sizes);

    /// Reads NumPy's notation, without steps: `[0, -1, :, 4:8]`, `3, ...`. Throws an error that
    /// says what was expected.
    static TensorSlice parse(std::string_view text, const Dims& sizes);

    std::string text(const Dims& sizes) const;

    /// The positions in `axes` of the one that runs down the rows and of the one that runs along
    /// the columns; -1 where there is none.
    int rowAxis() const;
    int columnAxis() const;

    /// Where a cell lies in the whole tensor.
    Dims indexOf(std::int64_t row, std::int64_t column) const;

    /// The slice of `window` as rows and columns, either of which may be just one.
    Window plane(const Window& window) const;

    std::vector<Axis> axes;
};

}  // namespace traceglass
