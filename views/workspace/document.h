// An open trace with all that is concluded from it.
#pragma once

#include <filesystem>

#include "core/analysis/analysis.h"
#include "core/store/trace_file.h"
#include "core/trace/names.h"

namespace traceglass {

/// It never changes, so background jobs may share it.
struct Document {
    /// Reads and analyses the file, which may take long. Throws as `TraceFile` does.
    explicit Document(const std::filesystem::path& path)
        : file(path), analysis(analyze(file)), names(file.trace()) {}

    const Trace& trace() const { return file.trace(); }

    TraceFile file;
    Analysis analysis;
    ValueNames names;
};

}  // namespace traceglass
