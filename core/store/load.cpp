#include "core/store/load.h"

#include <limits>

#include "core/store/encoding.h"
#include "core/store/query.h"

namespace traceglass {
namespace {

/// A number that does not fit becomes one that no table has.
template <typename Key>
Key to_id(std::int64_t number) {
    constexpr std::int64_t kLargest = std::numeric_limits<std::int32_t>::max();
    return Key(number < 0 || number > kLargest ? kLargest : number);
}

/// Calls `read` for each row of `table`, whose ids must count up from 0.
template <typename Read>
void for_each_row(SQLite::Database& database, std::string_view table, std::string_view columns,
                  Read read) {
    Query row(database, fmt::format("SELECT {1}, id FROM {0} ORDER BY id", table, columns));
    const int id_column = row.column_count() - 1;
    for (std::int64_t id = 0; row.next(); ++id) {
        if (row.integer(id_column) != id) {
            throw Error("row {} of its {} is missing", id, table);
        }
        read(row);
    }
}

template <typename Key>
Key id_in(const Query& row, int column) {
    // NULL reads as 0, and asking for the type of every cell would cost as much again.
    const std::int64_t number = row.integer(column);
    return number == 0 && row.is_null(column) ? Key() : to_id<Key>(number);
}

std::int64_t count_rows(SQLite::Database& database, std::string_view table) {
    Query row(database, fmt::format("SELECT count(*) FROM {}", table));
    return row.next() ? row.integer(0) : 0;
}

Run load_run(SQLite::Database& database) {
    Query row(database, "SELECT title, producer, values_level, ending, failure FROM run");
    if (!row.next()) {
        throw Error("its recording is missing; a trace that was cut short needs its -wal file");
    }
    return {.title = std::string(row.text(0)),
            .producer = std::string(row.text(1)),
            .values = decode_name(kValuesLevelNames, row.text(2)),
            .ending = decode_name(kEndingNames, row.text(3)),
            .failure = id_in<StepId>(row, 4)};
}

void load_steps(SQLite::Database& database, Trace& trace) {
    const std::int64_t count = count_rows(database, "steps");
    trace.steps.reserve(count);
    trace.links.reserve(3 * count);
    std::vector<ValueId> operands;
    std::vector<ValueId> results;
    const auto decode_ids = [](std::string_view text, std::vector<ValueId>& ids) {
        ids.clear();
        for (const std::int64_t number : decode_integers(text)) {
            ids.push_back(to_id<ValueId>(number));
        }
    };
    for_each_row(
        database, "steps", "call, scope, frame, operands, results, forward", [&](const Query& row) {
            decode_ids(row.text(3), operands);
            decode_ids(row.text(4), results);
            const StepId step = trace.add_step(id_in<CallId>(row, 0), id_in<ScopeId>(row, 1),
                                               id_in<FrameId>(row, 2), operands, results);
            trace.steps[step].forward = id_in<StepId>(row, 5);
        });
    for_each_row(database, "calls", "op, overload, arguments, kind, traits, returned, error",
                 [&](const Query& row) {
                     trace.calls.add({.op = std::string(row.text(0)),
                                      .overload = std::string(row.text(1)),
                                      .arguments = decode_arguments(row.text(2)),
                                      .kind = decode_name(kStepKindNames, row.text(3)),
                                      .traits = decode_traits(row.text(4)),
                                      .returned = decode_literal(row.text(5)),
                                      .error = std::string(row.text(6))});
                 });
}

void load_values(SQLite::Database& database, Trace& trace) {
    trace.values.reserve(count_rows(database, "tensor_values"));
    trace.versions.reserve(count_rows(database, "versions"));
    for_each_row(database, "tensor_values", "version, window_id", [&](const Query& row) {
        trace.values.add({id_in<VersionId>(row, 0), id_in<WindowId>(row, 1)});
    });
    for_each_row(database, "versions", "storage, parent, step, written, escape_step, origin, size",
                 [&](const Query& row) {
                     trace.versions.add({.storage = id_in<StorageId>(row, 0),
                                         .parent = id_in<VersionId>(row, 1),
                                         .step = id_in<StepId>(row, 2),
                                         .written = id_in<WindowId>(row, 3),
                                         .escape = id_in<StepId>(row, 4),
                                         .origin = decode_name(kOriginNames, row.text(5)),
                                         .size = row.integer(6)});
                 });
    for_each_row(database, "windows",
                 "dtype, sizes, strides, storage_offset, device, layout, conjugate, negative",
                 [&](const Query& row) {
                     trace.windows.add({.dtype = decode_dtype(row.text(0)),
                                        .sizes = decode_integers(row.text(1)),
                                        .strides = decode_integers(row.text(2)),
                                        .offset = row.integer(3),
                                        .device = parse_device(row.text(4)),
                                        .layout = decode_name(kLayoutNames, row.text(5)),
                                        .conjugate = row.integer(6) != 0,
                                        .negative = row.integer(7) != 0});
                 });
}

void load_names(SQLite::Database& database, Trace& trace) {
    for_each_row(database, "scopes", "parent, name, type, first_step", [&](const Query& row) {
        const auto begin = id_in<StepId>(row, 3);
        trace.scopes.add({id_in<ScopeId>(row, 0), std::string(row.text(1)),
                          std::string(row.text(2)), begin, begin});
    });
    for_each_row(database, "frames", "parent, function, file, line, library",
                 [&](const Query& row) {
                     trace.frames.add({id_in<FrameId>(row, 0), std::string(row.text(1)),
                                       std::string(row.text(2)), static_cast<int>(row.integer(3)),
                                       row.integer(4) != 0});
                 });
    for_each_row(database, "caveats", "text",
                 [&](const Query& row) { trace.caveats.emplace_back(row.text(0)); });
    for_each_row(database, "bindings", "role, name, value, before_step", [&](const Query& row) {
        trace.bindings.push_back({decode_name(kRoleNames, row.text(0)), std::string(row.text(1)),
                                  id_in<ValueId>(row, 2), id_in<StepId>(row, 3)});
    });
}

}  // namespace

Trace load_rows(SQLite::Database& database) {
    database.exec("SAVEPOINT snapshot");
    Trace trace{.run = load_run(database)};
    load_steps(database, trace);
    load_values(database, trace);
    load_names(database, trace);
    database.exec("RELEASE snapshot");
    return trace;
}

}  // namespace traceglass
