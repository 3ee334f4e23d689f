// Small traces for the tests of the window, recorded with the engine.
#pragma once

#include <filesystem>

#include "core/trace/trace.h"

namespace traceglass::samples {

/// A clean run on `x`, which is {{1, 2}, {3, 4}}, with the output `y`:
///
///     0 add 1
///     net:  first:   1 mul 2
///                    inner:  2 relu, 3 add 10
///           second:  4 mul 3, 5 add 5
///           6 sub 1
///     7 mul 0.5
void recordNested(const std::filesystem::path& path, ValuesLevel values = ValuesLevel::All);

/// Step 2, in `net.block.mlp`, multiplies `x * 2 + 1`, which is 2×3, by the 4×5 parameter `weight`.
void recordShapeError(const std::filesystem::path& path);

/// The output `y` is made from a number that escaped many lines away.
void recordDistantCause(const std::filesystem::path& path);

/// The inputs `scalar` (2.5), `empty`, `grid` (0 to 119 as 2×3×4×5), `odd` (1, NaN, -Inf, 4),
/// `<b>large</b>` (2^53 + 1, 7) and the output `y`, which is `grid` plus one.
void recordAssorted(const std::filesystem::path& path);

/// Step 1 takes the logarithm of -1 at [1, 0, 1] and of 2 elsewhere; the output `y` is one more
/// than that.
void recordNan(const std::filesystem::path& path);

/// `steps` additions, of which all but the first and the last are in the scope `loop`.
void recordLong(const std::filesystem::path& path, int steps);

}  // namespace traceglass::samples
