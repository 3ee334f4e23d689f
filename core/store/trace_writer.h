// Writing a .tgtrace file, a batch of rows at a time.
#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "core/store/rows.h"
#include "core/trace/trace.h"

namespace traceglass {

/// What was committed survives a kill. One thread at a time may use it. Every method throws an
/// error that names the file if it cannot write.
class TraceWriter {
public:
    /// Replaces an earlier trace at `path`, and throws for any other file.
    TraceWriter(const std::filesystem::path& path, const Run& run);
    ~TraceWriter();

    /// Appends the tables of `rows`. Their ids count on from the rows appended before.
    void append(const Trace& rows);
    void append(std::span<const Piece> pieces);
    void append(std::span<const Summary> summaries);
    void append(std::span<const SourceLine> lines);

    void commit();

    /// Commits, stores how the run ended, and leaves one file that opens from read-only media.
    void finish(Ending ending, StepId failure = {});

private:
    struct Connection;

    template <typename Work>
    void guarded(Work work);

    std::filesystem::path path_;
    std::unique_ptr<Connection> connection_;
};

}  // namespace traceglass
