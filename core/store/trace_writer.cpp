#include "core/store/trace_writer.h"

#include <sqlite3.h>

#include "core/store/checksum.h"
#include "core/store/database.h"
#include "core/store/encoding.h"
#include "core/store/inserter.h"

namespace traceglass {
namespace {

/// Pieces up to this size lie in their own row: a lookup by hash would cost more than it saves.
constexpr std::size_t kLargestInlinePiece = 8192;

void encode_ids(std::span<const ValueId> ids, std::string& text) {
    Dims integers;
    for (const ValueId id : ids) {
        integers.push_back(id.index);
    }
    encode_integers(integers, text);
}

}  // namespace

struct TraceWriter::Connection {
    SQLite::Database database;
    // `OR FAIL` spares SQLite a journal for undoing half a statement.
    Inserter run{database, "OR FAIL INTO run", 5};
    Inserter steps{database, "OR FAIL INTO steps", 7};
    Inserter calls{database, "OR FAIL INTO calls", 8};
    Inserter values{database, "OR FAIL INTO tensor_values", 3};
    Inserter windows{database, "OR FAIL INTO windows", 9};
    Inserter versions{database, "OR FAIL INTO versions", 8};
    Inserter scopes{database, "OR FAIL INTO scopes", 5};
    Inserter frames{database, "OR FAIL INTO frames", 6};
    Inserter bindings{database, "OR FAIL INTO bindings", 5};
    Inserter caveats{database, "OR FAIL INTO caveats", 2};
    Inserter source{database, "OR IGNORE INTO source", 3};
    Inserter summaries{database, "OR IGNORE INTO summaries", 10};
    Inserter pieces{database, "OR FAIL INTO pieces", 7};
    Inserter chunks{database, "OR IGNORE INTO chunks", 2};

    void flush() {
        for (Inserter* table :
             {&run, &steps, &calls, &values, &windows, &versions, &scopes, &frames, &bindings,
              &caveats, &source, &summaries, &pieces, &chunks}) {
            table->flush();
        }
    }

    void add_steps(const Trace& rows) {
        std::string operands;
        std::string results;
        for (StepId id(0); id.index < rows.steps.size(); ++id.index) {
            const Step& step = rows.steps[id];
            encode_ids(rows.operands(id), operands);
            encode_ids(rows.results(id), results);
            steps.add_numbered(step.call, step.scope, step.frame, operands, results, step.forward);
        }
        for (const Call& call : rows.calls) {
            calls.add_numbered(kStepKindNames[call.kind], call.op, call.overload,
                               encode_arguments(call.arguments), encode_traits(call.traits),
                               encode_literal(call.returned), call.error);
        }
    }

    void add_values(const Trace& rows) {
        for (const Value& value : rows.values) {
            values.add_numbered(value.version, value.window);
        }
        for (const Version& version : rows.versions) {
            versions.add_numbered(version.storage, version.parent, version.step, version.written,
                                  version.escape, kOriginNames[version.origin], version.size);
        }
        std::string sizes;
        std::string strides;
        for (const Window& window : rows.windows) {
            encode_integers(window.sizes, sizes);
            encode_integers(window.strides, strides);
            windows.add_numbered(dtype_name(window.dtype), device_name(window.device),
                                 kLayoutNames[window.layout], sizes, strides, window.offset,
                                 window.conjugate, window.negative);
        }
    }

    void add_names(const Trace& rows) {
        for (const Scope& scope : rows.scopes) {
            scopes.add_numbered(scope.parent, scope.name, scope.type, scope.begin);
        }
        for (const Frame& frame : rows.frames) {
            frames.add_numbered(frame.parent, frame.function, frame.file, frame.line,
                                frame.library);
        }
        for (const std::string& caveat : rows.caveats) {
            caveats.add_numbered(caveat);
        }
        for (const Binding& binding : rows.bindings) {
            bindings.add_numbered(kRoleNames[binding.role], binding.name, binding.value,
                                  binding.before);
        }
    }
};

template <typename Work>
void TraceWriter::guarded(Work work) {
    try {
        work(*connection_);
        connection_->flush();
    } catch (const SQLite::Exception& failure) {
        throw Error("cannot write {}: {}", path_.string(), failure.what());
    }
}

TraceWriter::TraceWriter(const std::filesystem::path& path, const Run& run)
    : path_(path), connection_(new Connection{create_database(path)}) {
    guarded([&](Connection& to) {
        to.run.add(run.title, run.producer, kValuesLevelNames[run.values],
                   kEndingNames[Ending::Unfinished], StepId());
    });
    commit();
}

TraceWriter::~TraceWriter() = default;

void TraceWriter::append(const Trace& rows) {
    guarded([&](Connection& to) {
        to.add_steps(rows);
        to.add_values(rows);
        to.add_names(rows);
    });
}

void TraceWriter::append(std::span<const Piece> pieces) {
    guarded([&](Connection& to) {
        for (const Piece& piece : pieces) {
            const Checksum hash = checksum(piece.bytes);
            const bool is_inline = piece.bytes.size() <= kLargestInlinePiece;
            to.pieces.add_numbered(piece.version, piece.window, piece.start, piece.bytes.size(),
                                   hash, is_inline ? piece.bytes : Inserter::Bytes());
            if (!is_inline) {
                // Alone, because SQLite holds a copy of every row of a long statement.
                to.chunks.add(hash, piece.bytes);
                to.chunks.flush();
            }
        }
    });
}

void TraceWriter::append(std::span<const Summary> summaries) {
    guarded([&](Connection& to) {
        for (const auto& [version, window, of] : summaries) {
            to.summaries.add(version, window, of.count, of.zeros, of.nans, of.infinities, of.min,
                             of.max, of.mean, of.deviation);
        }
    });
}

void TraceWriter::append(std::span<const SourceLine> lines) {
    guarded([&](Connection& to) {
        for (const SourceLine& line : lines) {
            to.source.add(line.file, line.line, line.text);
        }
    });
}

void TraceWriter::commit() {
    guarded([](Connection& to) { to.database.exec("COMMIT; BEGIN"); });
}

void TraceWriter::finish(Ending ending, StepId failure) {
    guarded([&](Connection& to) {
        to.database.exec(
            fmt::format("UPDATE run SET ending = '{}', failure = nullif({}, -1); COMMIT",
                        kEndingNames[ending], failure.index));
        to.database.exec("PRAGMA wal_checkpoint(TRUNCATE)");
        // A reader that follows the recording holds the log open. The main file is whole anyway.
        const int status = to.database.tryExec("PRAGMA journal_mode = DELETE");
        to.database.check(status == SQLITE_BUSY ? SQLITE_OK : status);
    });
    connection_.reset();
}

}  // namespace traceglass
