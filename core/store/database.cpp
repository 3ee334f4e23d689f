#include "core/store/database.h"

#include <cstring>

#include <SQLiteCpp/Statement.h>
#include <sqlite3.h>

#include "core/tensor/error.h"

namespace traceglass {
namespace {

namespace fs = std::filesystem;

constexpr int kApplicationId = 0x54474c53;  // "TGLS"
constexpr int kFormatVersion = 1;

// docs/format.md explains each column.
constexpr const char* kSchema = R"(
CREATE TABLE run (title TEXT, producer TEXT, values_level TEXT, ending TEXT, failure INTEGER);
CREATE TABLE steps (id INTEGER PRIMARY KEY, call INTEGER, scope INTEGER, frame INTEGER,
                    operands TEXT, results TEXT, forward INTEGER);
CREATE TABLE calls (id INTEGER PRIMARY KEY, kind TEXT, op TEXT, overload TEXT, arguments TEXT,
                    traits TEXT, returned TEXT, error TEXT);
CREATE TABLE tensor_values (id INTEGER PRIMARY KEY, version INTEGER, window_id INTEGER);
CREATE TABLE windows (id INTEGER PRIMARY KEY, dtype TEXT, device TEXT, layout TEXT, sizes TEXT,
                      strides TEXT, storage_offset INTEGER, conjugate INTEGER, negative INTEGER);
CREATE TABLE versions (id INTEGER PRIMARY KEY, storage INTEGER, parent INTEGER, step INTEGER,
                       written INTEGER, escape_step INTEGER, origin TEXT, size INTEGER);
CREATE TABLE scopes (id INTEGER PRIMARY KEY, parent INTEGER, name TEXT, type TEXT,
                     first_step INTEGER);
CREATE TABLE frames (id INTEGER PRIMARY KEY, parent INTEGER, function TEXT, file TEXT, line INTEGER,
                     library INTEGER);
CREATE TABLE bindings (id INTEGER PRIMARY KEY, role TEXT, name TEXT, value INTEGER,
                       before_step INTEGER);
CREATE TABLE caveats (id INTEGER PRIMARY KEY, text TEXT);
CREATE TABLE source (file TEXT, line INTEGER, text TEXT, PRIMARY KEY (file, line)) WITHOUT ROWID;
CREATE TABLE summaries (version INTEGER, window_id INTEGER, count INTEGER, zeros INTEGER,
                        nans INTEGER, infinities INTEGER, min REAL, max REAL, mean REAL,
                        deviation REAL, PRIMARY KEY (version, window_id)) WITHOUT ROWID;
CREATE TABLE pieces (id INTEGER PRIMARY KEY, version INTEGER, window_id INTEGER, start INTEGER,
                     size INTEGER, hash BLOB, bytes BLOB);
CREATE INDEX pieces_by_version ON pieces (version);
CREATE TABLE chunks (hash BLOB PRIMARY KEY, bytes BLOB);
)";

/// An absolute path, because SQLite reads a name that starts with `file:` as a URI.
SQLite::Database connect(const fs::path& path, int flags, const std::string& vfs = {}) {
    constexpr int kBusyMilliseconds = 1000;
    return {fs::absolute(path).string(), flags | SQLITE_OPEN_NOMUTEX, kBusyMilliseconds, vfs};
}

/// A finished trace never changes, so it is read in one long transaction and without locks. Taking
/// them for each tensor would cost more than reading a small one.
SQLite::Database connect_to_read(const fs::path& path) {
    SQLite::Database database = connect(path, SQLite::OPEN_READONLY);
    if (database.execAndGet("PRAGMA journal_mode").getString() == "wal") {
        return database;
    }
    SQLite::Database unlocked = connect(path, SQLite::OPEN_READONLY, "unix-none");
    unlocked.exec("BEGIN");
    return unlocked;
}

/// Why SQLite could not open a file, in the system's words if it has them.
std::string reason(const SQLite::Exception& error) {
    return error.getErrorCode() == SQLITE_CANTOPEN && errno != 0 ? std::strerror(errno)
                                                                 : error.what();
}

/// Damage is allowed, so that recording again can replace a trace that was cut short.
bool is_trace(const fs::path& path) {
    try {
        SQLite::Database database = connect(path, SQLite::OPEN_READONLY);
        database.exec("PRAGMA writable_schema = ON");
        return database.execAndGet("PRAGMA application_id").getInt() == kApplicationId;
    } catch (const SQLite::Exception&) {
        return false;
    }
}

/// Removes an earlier trace. Whoever has it open keeps reading the old file.
void make_room(const fs::path& path) {
    if (!fs::exists(path)) {
        return;
    }
    if (!fs::is_regular_file(path) || (!fs::is_empty(path) && !is_trace(path))) {
        throw Error("{} exists and is not a trace; choose another path", path.string());
    }
    const std::string target = fs::canonical(path).string();
    if (!fs::is_empty(path)) {
        fs::remove(target);
    }
    fs::remove(target + "-wal");
    fs::remove(target + "-shm");
}

}  // namespace

SQLite::Database open_database(const fs::path& path) {
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (error) {
        throw Error("cannot open {}: {}", path.string(), error.message());
    }
    if (!fs::is_regular_file(status) || fs::is_empty(path)) {
        throw Error("{} is not a trace: it is {}", path.string(),
                    fs::is_regular_file(status) ? "empty"
                    : fs::is_directory(status)  ? "a folder"
                                                : "not a regular file");
    }
    try {
        SQLite::Database database = connect_to_read(path);
        sqlite3_db_config(database.getHandle(), SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
        sqlite3_db_config(database.getHandle(), SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
        sqlite3_db_config(database.getHandle(), SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
        if (database.execAndGet("PRAGMA application_id").getInt() != kApplicationId) {
            throw Error("{} is not a trace: it is an SQLite database of another program",
                        path.string());
        }
        const int format = database.execAndGet("PRAGMA user_version").getInt();
        if (format != kFormatVersion) {
            throw Error("{} has trace format {}, and this Traceglass reads format {}; update it",
                        path.string(), format, kFormatVersion);
        }
        return database;
    } catch (const SQLite::Exception& failure) {
        if (failure.getErrorCode() == SQLITE_NOTADB) {
            throw Error("{} is not a trace; record one with traceglass.record", path.string());
        }
        if (failure.getErrorCode() == SQLITE_CORRUPT) {
            throw Error("{} is damaged or cut short: {}", path.string(), failure.what());
        }
        throw Error("cannot open {}: {}", path.string(), reason(failure));
    }
}

SQLite::Database create_database(const fs::path& path) {
    try {
        make_room(path);
        SQLite::Database database = connect(path, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE);
        // The mark goes into the main file, so it is known as a trace even without its side file.
        // A log survives a kill without any syncing, and large pages make large blobs fast.
        // A log of 2 MiB is copied to the main file while it is still in the processor's cache.
        database.exec(fmt::format(
            "PRAGMA page_size = 65536; PRAGMA synchronous = OFF; PRAGMA secure_delete = OFF;"
            "PRAGMA journal_mode = MEMORY; BEGIN; PRAGMA application_id = {};"
            "PRAGMA user_version = {}; {} COMMIT; PRAGMA journal_mode = WAL;"
            "PRAGMA wal_autocheckpoint = 32; BEGIN",
            kApplicationId, kFormatVersion, kSchema));
        return database;
    } catch (const SQLite::Exception& failure) {
        throw Error("cannot write {}: {}", path.string(), reason(failure));
    } catch (const fs::filesystem_error& failure) {
        throw Error("cannot write {}: {}", path.string(), failure.code().message());
    }
}

}  // namespace traceglass
