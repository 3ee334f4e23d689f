// Opening and creating the SQLite files that traces are.
#pragma once

#include <filesystem>

#include <SQLiteCpp/Database.h>

namespace traceglass {

/// Opens a trace read-only, trusting nothing in it. Throws an error that names the file and why.
SQLite::Database open_database(const std::filesystem::path& path);

/// Creates a trace with empty tables, within an open transaction. It replaces an earlier trace or
/// an empty file, and throws for any other file.
SQLite::Database create_database(const std::filesystem::path& path);

}  // namespace traceglass
