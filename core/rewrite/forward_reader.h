// Reading many windows of a trace file in the order of its run.
#pragma once

#include <optional>
#include <unordered_map>

#include "core/store/trace_file.h"
#include "core/tensor/byte_map.h"

namespace traceglass {

/// `TraceFile::read` walks back through each write to a storage, so reading after each of many
/// small writes takes quadratic time. This remembers which write last reached each byte, and starts
/// there.
class ForwardReader {
public:
    explicit ForwardReader(const TraceFile& file) : file_(file) {}

    /// As `TraceFile::read`. It is fast if the versions of a storage come in order.
    std::optional<Tensor> read(VersionId version, const Window& window);

private:
    struct History {
        VersionId latest;
        ByteMap writers;  ///< The index of the version that last wrote each byte.
    };

    const TraceFile& file_;
    std::unordered_map<StorageId, History> histories_;
};

}  // namespace traceglass
