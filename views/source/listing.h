// The lines of a source file that a trace holds, cut into tokens for highlighting.
#pragma once

#include <QString>
#include <cstdint>
#include <vector>

#include "core/store/rows.h"

namespace traceglass {

struct Token {
    enum class Kind : std::uint8_t { Comment, String, Number, Keyword };

    Kind kind = Kind::Comment;
    int start = 0;
    int length = 0;
};

struct ListedLine {
    int number = 0;  ///< 0 for a row that stands for lines that the trace does not hold.
    QString text;
    std::vector<Token> tokens;
};

using Listing = std::vector<ListedLine>;

/// `lines` are of one file and in order. C and C++ are told by the file's suffix; the rest is taken
/// for Python.
Listing makeListing(const std::vector<SourceLine>& lines);

}  // namespace traceglass
