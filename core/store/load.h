// Reading the tables of a trace file into memory.
#pragma once

#include <SQLiteCpp/Database.h>

#include "core/trace/trace.h"

namespace traceglass {

/// Reads one consistent state of the file, even while it is being recorded. Nothing is validated
/// beyond the form of each cell.
Trace load_rows(SQLite::Database& database);

}  // namespace traceglass
