#include "core/store/inserter.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace traceglass {

Inserter::Inserter(SQLite::Database& database, std::string into, int columns)
    : database_(database), into_(std::move(into)), columns_(columns) {}

void Inserter::push_copy(std::string_view bytes, bool is_text) {
    cells_.emplace_back(Copied{copies_.size(), bytes.size(), is_text});
    copies_ += bytes;
}

void Inserter::insert(std::optional<Query>& statement, std::size_t rows, std::size_t first) {
    if (!statement) {
        const std::string row = fmt::format("({})", fmt::join(std::vector(columns_, '?'), ","));
        statement.emplace(database_, fmt::format("INSERT {} VALUES {}", into_,
                                                 fmt::join(std::vector(rows, row), ",")));
    }
    sqlite3_stmt* handle = statement->handle();
    for (int at = 1; at <= static_cast<int>(rows * columns_); ++at) {
        const auto& cell = cells_[first + at - 1];
        int status = SQLITE_OK;
        if (const auto* integer = std::get_if<std::int64_t>(&cell)) {
            status = sqlite3_bind_int64(handle, at, *integer);
        } else if (const auto* bytes = std::get_if<Bytes>(&cell)) {
            status = sqlite3_bind_blob64(handle, at, bytes->data(), bytes->size(), SQLITE_STATIC);
        } else if (const auto* copy = std::get_if<Copied>(&cell)) {
            const char* start = copies_.data() + copy->start;
            status =
                copy->is_text
                    ? sqlite3_bind_text64(handle, at, start, copy->size, SQLITE_STATIC, SQLITE_UTF8)
                    : sqlite3_bind_blob64(handle, at, start, copy->size, SQLITE_STATIC);
        } else {
            status = sqlite3_bind_double(handle, at, std::get<double>(cell));
        }
        database_.check(status);
    }
    statement->next();
    sqlite3_reset(handle);
}

void Inserter::flush() {
    if (cells_.size() == kRowsPerStatement * columns_) {
        insert(many_rows_, kRowsPerStatement, 0);
    } else {
        for (std::size_t first = 0; first < cells_.size(); first += columns_) {
            insert(one_row_, 1, first);
        }
    }
    cells_.clear();
    copies_.clear();
}

}  // namespace traceglass
