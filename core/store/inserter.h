// Adding rows to one table, many to a statement.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/store/checksum.h"
#include "core/store/query.h"
#include "core/trace/ids.h"

namespace traceglass {

/// A statement costs about as much as a short row, so rows wait until there are enough for a long
/// one. Texts and checksums are copied; the bytes of any other blob must stay until `flush`.
class Inserter {
public:
    using Bytes = std::span<const std::byte>;

    /// `into` is the statement between `INSERT` and `VALUES`.
    Inserter(SQLite::Database& database, std::string into, int columns);

    template <typename... Cells>
    void add(const Cells&... cells) {
        (push(cells), ...);
        if (cells_.size() == kRowsPerStatement * columns_) {
            flush();
        }
    }

    /// Adds a row whose first cell is its number.
    template <typename... Cells>
    void add_numbered(const Cells&... cells) {
        add(count_++, cells...);
    }

    void flush();

private:
    static constexpr std::size_t kRowsPerStatement = 32;

    /// A part of `copies_`.
    struct Copied {
        std::size_t start;
        std::size_t size;
        bool is_text;
    };

    void push(std::integral auto number) { cells_.emplace_back(static_cast<std::int64_t>(number)); }
    void push(double number) { cells_.emplace_back(number); }
    void push(Bytes bytes) { cells_.emplace_back(bytes); }
    void push(std::string_view text) { push_copy(text, true); }
    void push(const Checksum& hash) {
        push_copy({reinterpret_cast<const char*>(hash.data()), hash.size()}, false);
    }
    template <typename Tag>
    void push(Id<Tag> id) {
        id ? push(id.index) : push(Bytes());
    }
    void push_copy(std::string_view bytes, bool is_text);

    /// Runs a statement of `rows` rows on the cells from `first` on.
    void insert(std::optional<Query>& statement, std::size_t rows, std::size_t first);

    SQLite::Database& database_;
    std::string into_;
    std::size_t columns_;
    std::int64_t count_ = 0;
    std::vector<std::variant<std::int64_t, double, Bytes, Copied>>
        cells_;  ///< No bytes means NULL.
    std::string copies_;
    std::optional<Query> one_row_;
    std::optional<Query> many_rows_;
};

}  // namespace traceglass
