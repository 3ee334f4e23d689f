#include "core/rewrite/write_trace.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <string_view>

#include "core/store/trace_writer.h"
#include "core/tensor/byte_map.h"

namespace traceglass {
namespace {

enum : ByteMap::Label { kNotStored, kStored };

void write_pieces(TraceWriter& writer, const Value& value, const Tensor& tensor) {
    const Region region(tensor.window());
    std::vector<std::byte> packed;
    for (std::int64_t start = 0; start < region.packed_size(); start += kPieceSize) {
        packed.clear();
        region.for_each_run({start, std::min(start + kPieceSize, region.packed_size())},
                            [&](ByteRange run) {
                                const std::byte* bytes = tensor.storage()->data();
                                packed.insert(packed.end(), bytes + run.begin, bytes + run.end);
                            });
        const Piece piece{value.version, value.window, start, packed};
        writer.append({&piece, 1});
    }
}

}  // namespace

void write_trace(const std::filesystem::path& path, const Trace& trace,
                 std::span<const SourceLine> source,
                 const std::function<Contents(ValueId)>& contents_of) {
    TraceWriter writer(path, trace.run);
    writer.append(trace);
    writer.append(source);

    Table<StorageId, ByteMap> stored(trace.storage_count);
    for (ValueId id(0); trace.values.contains(id); ++id.index) {
        const Value& value = trace.values[id];
        const Version& version = trace.version(id);
        const Region region(trace.window(id));
        ByteMap& bytes = stored[version.storage];
        if (value.step && value.step == version.step && value.window == version.written) {
            bytes.assign(region, kNotStored);
        }
        if (!bytes.any(region, kNotStored)) {
            continue;
        }
        const Contents contents = contents_of(id);
        if (const auto* tensor = std::get_if<Tensor>(&contents)) {
            write_pieces(writer, value, *tensor);
            bytes.assign(region, kStored);
        } else if (const auto* statistics = std::get_if<Statistics>(&contents)) {
            const Summary summary{value.version, value.window, *statistics};
            writer.append({&summary, 1});
        }
    }
    writer.finish(trace.run.ending, trace.run.failure);
}

std::vector<SourceLine> all_source(const TraceFile& file) {
    std::vector<SourceLine> lines;
    std::set<std::string_view> seen;
    for (const Frame& frame : file.trace().frames) {
        if (seen.insert(frame.file).second) {
            std::ranges::move(file.source(frame.file), std::back_inserter(lines));
        }
    }
    return lines;
}

}  // namespace traceglass
