// A prepared statement, and the rows that it gives.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include <SQLiteCpp/Database.h>
#include <sqlite3.h>

namespace traceglass {

/// Stands in for SQLite::Statement, which makes a reference-counted object of every cell; a trace
/// has tens of millions. Texts and blobs are valid until the query moves on.
class Query {
public:
    Query(SQLite::Database& database, const std::string& sql) : database_(database) {
        sqlite3_stmt* statement = nullptr;
        database.check(
            sqlite3_prepare_v2(database.getHandle(), sql.c_str(), -1, &statement, nullptr));
        statement_.reset(statement);
    }

    /// Starts again, with a new value for the one parameter.
    void restart(std::int64_t parameter) {
        sqlite3_reset(statement_.get());
        database_.check(sqlite3_bind_int64(statement_.get(), 1, parameter));
    }

    void restart(std::string_view parameter) {
        sqlite3_reset(statement_.get());
        database_.check(sqlite3_bind_text64(statement_.get(), 1, std::string(parameter).c_str(),
                                            parameter.size(), SQLITE_TRANSIENT, SQLITE_UTF8));
    }

    bool next() {
        const int status = sqlite3_step(statement_.get());
        database_.check(status == SQLITE_ROW || status == SQLITE_DONE ? SQLITE_OK : status);
        return status == SQLITE_ROW;
    }

    sqlite3_stmt* handle() const { return statement_.get(); }
    int column_count() const { return sqlite3_column_count(statement_.get()); }
    bool is_null(int at) const { return sqlite3_column_type(statement_.get(), at) == SQLITE_NULL; }
    std::int64_t integer(int at) const { return sqlite3_column_int64(statement_.get(), at); }
    double real(int at) const { return sqlite3_column_double(statement_.get(), at); }

    std::span<const std::byte> blob(int at) const {
        const auto* bytes =
            static_cast<const std::byte*>(sqlite3_column_blob(statement_.get(), at));
        return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), at))};
    }

    std::string_view text(int at) const {
        const std::span<const std::byte> bytes = blob(at);
        return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
    }

private:
    struct Finalize {
        void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
    };

    SQLite::Database& database_;
    std::unique_ptr<sqlite3_stmt, Finalize> statement_;
};

}  // namespace traceglass
