#include "core/store/trace_file.h"

#include <limits>
#include <mutex>

#include "core/store/contents.h"
#include "core/store/database.h"
#include "core/store/load.h"
#include "core/store/query.h"
#include "core/store/validate.h"
#include "core/tensor/error.h"
#include "core/tensor/region.h"

namespace traceglass {
namespace {

/// Runs `work`, and reports what goes wrong in the file as damage to it.
template <typename Work>
auto reading(const std::filesystem::path& path, Work work) {
    try {
        return work();
    } catch (const std::runtime_error& error) {
        throw Error("cannot read the trace {}: {}", path.string(), error.what());
    }
}

}  // namespace

struct TraceFile::Connection {
    Connection(SQLite::Database opened, const Trace& trace)
        : database(std::move(opened)), contents(database, mutex, trace) {}

    SQLite::Database database;
    std::mutex mutex;
    ContentsReader contents;
};

TraceFile::TraceFile(const std::filesystem::path& path) : path_(path) {
    SQLite::Database database = open_database(path);
    reading(path_, [&] {
        trace_ = load_rows(database);
        validate_and_link(trace_);
        connection_ = std::make_unique<Connection>(std::move(database), trace_);
    });
}

TraceFile::~TraceFile() = default;

std::optional<Tensor> TraceFile::read(ValueId value) const {
    return read(trace_.values[value].version, trace_.window(value));
}

std::optional<Tensor> TraceFile::read(VersionId version, const Window& window) const {
    return reading(path_, [&] { return connection_->contents.read(version, window); });
}

Tensor TraceFile::require(ValueId value, std::string_view name) const {
    if (std::optional<Tensor> tensor = read(value)) {
        return *tensor;
    }
    throw Error("the trace does not hold the contents of {}: {}", name, why_not_recorded(value));
}

std::string TraceFile::why_not_recorded(ValueId value) const {
    const Window& window = trace_.window(value);
    if (!window.is_addressable()) {
        return "only plain strided tensors are recorded";
    }
    if (window.device.kind == DeviceKind::Meta) {
        return "a meta tensor has no contents";
    }
    if (trace_.run.values != ValuesLevel::All) {
        return fmt::format("it was recorded with values=\"{}\"",
                           kValuesLevelNames[trace_.run.values]);
    }
    VersionId first = trace_.values[value].version;
    while (trace_.versions[first].parent) {
        first = trace_.versions[first].parent;
    }
    const StepId maker = trace_.versions[first].step;
    if (maker && trace_.call(maker).traits.uninitialized) {
        return "it was allocated and not yet written";
    }
    if (trace_.run.ending == Ending::Unfinished) {
        return "the recording was cut short";
    }
    return "it was never computed or read";
}

std::optional<Statistics> TraceFile::recorded_statistics(ValueId value) const {
    const Window& window = trace_.window(value);
    return reading(path_, [&]() -> std::optional<Statistics> {
        const std::lock_guard lock(connection_->mutex);
        Query row(connection_->database,
                  "SELECT window_id, count, zeros, nans, infinities, min, max, mean, deviation "
                  "FROM summaries WHERE version = ?");
        const auto real = [&](int column) {
            return row.is_null(column) ? std::numeric_limits<double>::quiet_NaN()
                                       : row.real(column);
        };
        for (row.restart(trace_.values[value].version.index); row.next();) {
            const WindowId id(row.integer(0));
            if (trace_.windows.contains(id) && same_elements(trace_.windows[id], window)) {
                return Statistics{row.integer(1), row.integer(2), row.integer(3), row.integer(4),
                                  real(5),        real(6),        real(7),        real(8)};
            }
        }
        return std::nullopt;
    });
}

std::vector<SourceLine> TraceFile::source(std::string_view file) const {
    return reading(path_, [&] {
        const std::lock_guard lock(connection_->mutex);
        Query row(connection_->database,
                  "SELECT line, text FROM source WHERE file = ? ORDER BY line");
        std::vector<SourceLine> lines;
        for (row.restart(file); row.next();) {
            lines.push_back(
                {std::string(file), static_cast<int>(row.integer(0)), std::string(row.text(1))});
        }
        return lines;
    });
}

std::string TraceFile::source_line(FrameId frame) const {
    const Frame& where = trace_.frames[frame];
    for (const SourceLine& line : source(where.file)) {
        if (line.line == where.line) {
            return line.text.substr(std::min(line.text.find_first_not_of(" \t"), line.text.size()));
        }
    }
    return {};
}

void require_trace(const std::filesystem::path& path) {
    open_database(path);
}

}  // namespace traceglass
