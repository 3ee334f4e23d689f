// The rows of a trace file that are not part of `Trace`, because they are read on demand.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "core/tensor/statistics.h"
#include "core/trace/ids.h"

namespace traceglass {

/// The most bytes in one piece.
inline constexpr std::int64_t kPieceSize = std::int64_t{1} << 20;

/// Part of the contents of a version: the bytes from `start` on of the packed region of `window`.
struct Piece {
    VersionId version;
    WindowId window;
    std::int64_t start = 0;
    std::span<const std::byte> bytes;
};

/// What is kept of a window on a version whose bytes are not.
struct Summary {
    VersionId version;
    WindowId window;
    Statistics statistics;
};

struct SourceLine {
    std::string file;
    int line = 0;
    std::string text;
};

}  // namespace traceglass
