// Putting the contents of a window together from the pieces of a storage's versions.
#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "core/store/query.h"
#include "core/tensor/region.h"
#include "core/tensor/tensor.h"
#include "core/trace/trace.h"

namespace traceglass {

/// Holds `mutex`, which guards `database`, for one piece at a time, so that a long read does not
/// hold up others.
class ContentsReader {
public:
    ContentsReader(SQLite::Database& database, std::mutex& mutex, const Trace& trace);

    /// Nothing if any byte under `window` was not recorded.
    std::optional<Tensor> read(VersionId version, const Window& window);

private:
    struct StoredPiece {
        std::int64_t id;
        Region region;
        ByteRange packed;
    };

    /// What one version changes within the bytes that are wanted.
    struct Layer {
        Region written;
        std::vector<StoredPiece> pieces;
    };

    Layer layer_of(VersionId version, ByteRange wanted);
    std::vector<Layer> layers_under(VersionId version, const Region& wanted);

    /// Copies the part of `piece` within `wanted` to `destination`, which stands for that range.
    void unpack(const StoredPiece& piece, ByteRange wanted, std::byte* destination);

    std::mutex& mutex_;
    const Trace& trace_;
    Query pieces_;
    Query bytes_;
};

}  // namespace traceglass
