#include "core/store/contents.h"

#include <algorithm>
#include <cstring>
#include <ranges>

#include "core/store/checksum.h"
#include "core/tensor/byte_map.h"
#include "core/tensor/error.h"

namespace traceglass {

ContentsReader::ContentsReader(SQLite::Database& database, std::mutex& mutex, const Trace& trace)
    : mutex_(mutex),
      trace_(trace),
      pieces_(database,
              "SELECT id, window_id, start, size FROM pieces WHERE version = ? ORDER BY id"),
      bytes_(database,
             "SELECT hash, pieces.bytes, chunks.bytes FROM pieces LEFT JOIN chunks USING (hash) "
             "WHERE id = ?") {}

ContentsReader::Layer ContentsReader::layer_of(VersionId version, ByteRange wanted) {
    Layer layer;
    if (const WindowId written = trace_.versions[version].written) {
        layer.written = Region(trace_.windows[written]);
    }
    const std::lock_guard lock(mutex_);
    for (pieces_.restart(version.index); pieces_.next();) {
        // A recording that is still running has windows that this reader has not loaded.
        const WindowId window(pieces_.integer(1));
        if (!trace_.windows.contains(window)) {
            continue;
        }
        const Region region(trace_.windows[window]);
        const std::int64_t start = pieces_.integer(2);
        const std::int64_t size = pieces_.integer(3);
        if (start < 0 || size <= 0 || size > region.packed_size() - start) {
            throw Error("a piece of version {} lies outside its window", version.index);
        }
        ByteRange hull = region.hull();
        if (region.is_one_run()) {
            hull = {hull.begin + start, hull.begin + start + size};
        }
        if (!intersect(hull, wanted).empty()) {
            layer.pieces.push_back({pieces_.integer(0), region, {start, start + size}});
        }
    }
    return layer;
}

std::vector<ContentsReader::Layer> ContentsReader::layers_under(VersionId version,
                                                                const Region& wanted) {
    const auto covers = [&](const StoredPiece& piece) {
        return piece.region.surely_contains(wanted);
    };
    std::vector<Layer> layers;
    for (; version; version = trace_.versions[version].parent) {
        Layer layer = layer_of(version, wanted.hull());
        const bool is_last =
            layer.written.surely_contains(wanted) || std::ranges::any_of(layer.pieces, covers);
        if (!layer.pieces.empty() || !intersect(layer.written.hull(), wanted.hull()).empty()) {
            layers.push_back(std::move(layer));
        }
        if (is_last) {
            break;
        }
    }
    return layers;
}

void ContentsReader::unpack(const StoredPiece& piece, ByteRange wanted, std::byte* destination) {
    const std::lock_guard lock(mutex_);
    bytes_.restart(piece.id);
    if (!bytes_.next()) {
        throw Error("piece {} is missing", piece.id);
    }
    const std::span<const std::byte> bytes = bytes_.blob(bytes_.is_null(1) ? 2 : 1);
    if (std::ssize(bytes) != piece.packed.size() ||
        !std::ranges::equal(checksum(bytes), bytes_.blob(0))) {
        throw Error("the bytes of a tensor do not match their hash");
    }
    const std::byte* source = bytes.data();
    piece.region.for_each_run(piece.packed, [&](ByteRange run) {
        if (const ByteRange part = intersect(run, wanted); !part.empty()) {
            std::memcpy(destination + (part.begin - wanted.begin),
                        source + (part.begin - run.begin), part.size());
        }
        source += run.size();
    });
    // Ends the statement, and with it the read transaction.
    bytes_.next();
}

std::optional<Tensor> ContentsReader::read(VersionId version, const Window& window) {
    enum : ByteMap::Label { kMissing, kPresent };
    if (!window.is_addressable()) {
        return std::nullopt;
    }
    const Region wanted(window);
    const ByteRange hull = wanted.hull();
    const std::vector<Layer> layers = layers_under(version, wanted);

    ByteMap presence(kMissing);
    for (const Layer& layer : std::views::reverse(layers)) {
        std::int64_t rewritten = 0;
        for (const StoredPiece& piece : layer.pieces) {
            rewritten += piece.region == layer.written ? piece.packed.size() : 0;
        }
        if (rewritten < layer.written.packed_size()) {
            presence.assign(layer.written, kMissing);
        }
        for (const StoredPiece& piece : layer.pieces) {
            piece.region.for_each_run(piece.packed,
                                      [&](ByteRange run) { presence.assign(run, kPresent); });
        }
    }
    if (presence.any(wanted, kMissing)) {
        return std::nullopt;
    }

    auto storage = std::make_shared<Storage>(hull.size());
    for (const Layer& layer : std::views::reverse(layers)) {
        for (const StoredPiece& piece : layer.pieces) {
            unpack(piece, hull, storage->data());
        }
    }
    Window local = window;
    local.offset = 0;
    return Tensor(std::move(storage), std::move(local));
}

}  // namespace traceglass
