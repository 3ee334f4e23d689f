// Reading a .tgtrace file: its rows at once, its tensors and source when they are asked for.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/store/rows.h"
#include "core/tensor/statistics.h"
#include "core/tensor/tensor.h"
#include "core/trace/trace.h"

namespace traceglass {

/// A trace, opened read-only. Every id in it is in range and every window lies within its storage.
/// All methods may be called from any thread.
class TraceFile {
public:
    /// Throws an error that says whether the file is missing, no trace, too new or damaged.
    explicit TraceFile(const std::filesystem::path& path);
    ~TraceFile();

    const std::filesystem::path& path() const { return path_; }
    const Trace& trace() const { return trace_; }

    /// The contents of `value` on a storage of their own, or nothing if they were not recorded.
    /// Throws if the stored bytes are damaged.
    std::optional<Tensor> read(ValueId value) const;

    /// The same for any window on a version, such as a slice of a value. It reads only the chunks
    /// that the window spans.
    std::optional<Tensor> read(VersionId version, const Window& window) const;

    /// Like `read`, but throws an error that says why `name` was not recorded.
    Tensor require(ValueId value, std::string_view name) const;

    /// Says why `read(value)` gave nothing, as a clause: "it was allocated and not yet written".
    std::string why_not_recorded(ValueId value) const;

    /// The statistics that were recorded in place of the contents, with `ValuesLevel::Stats`.
    std::optional<Statistics> recorded_statistics(ValueId value) const;

    /// The lines of `file` that the trace holds, in order. They need not be consecutive.
    std::vector<SourceLine> source(std::string_view file) const;

    /// The text of the frame's line without its indentation; empty if the trace does not hold it.
    std::string source_line(FrameId frame) const;

private:
    struct Connection;

    std::filesystem::path path_;
    std::unique_ptr<Connection> connection_;
    Trace trace_;
};

/// Throws as `TraceFile` does for a file that is missing or no trace, without reading its rows.
void require_trace(const std::filesystem::path& path);

}  // namespace traceglass
