#include "core/record/capture.h"

#include <cstring>

#include "core/tensor/statistics.h"

namespace traceglass {
namespace {

/// With `ValuesLevel::Stats`, tensors of up to this many elements are kept whole.
constexpr std::int64_t kSmallTensor = 1024;

}  // namespace

Capture::Capture(WriteQueue& queue, ValuesLevel level, DeviceReader read_device)
    : queue_(queue), level_(level), read_device_(std::move(read_device)) {}

bool Capture::keeps_bytes(const Window& window) const {
    return level_ == ValuesLevel::All ||
           (level_ == ValuesLevel::Stats && window.numel() <= kSmallTensor);
}

void Capture::request(const LiveTensor& tensor, VersionId version, WindowId window) {
    if (level_ != ValuesLevel::None) {
        requests_.push_back({tensor, version, window});
    }
}

void Capture::flush() {
    // No request may outlive the call that made it, since its pointer would go stale.
    try {
        for (const Request& request : requests_) {
            store(request);
        }
    } catch (...) {
        requests_.clear();
        throw;
    }
    requests_.clear();
}

void Capture::store(const Request& request) {
    const LiveTensor& tensor = request.tensor;
    const Region region(tensor.window);
    const ByteRange hull = region.hull();
    // A storage can be shrunk under its tensors.
    if (region.empty() || hull.end > tensor.storage_size) {
        return;
    }
    if (tensor.data != nullptr && keeps_bytes(tensor.window)) {
        store_bytes(request, region, tensor.data + hull.begin);
        return;
    }
    if (tensor.data == nullptr &&
        (!read_device_ || tensor.window.device.kind == DeviceKind::Meta)) {
        return;
    }

    const auto copy = std::make_shared<Storage>(hull.size());
    if (tensor.data != nullptr) {
        std::memcpy(copy->data(), tensor.data + hull.begin, hull.size());
    } else if (!read_device_(tensor, hull, copy->data())) {
        return;
    }
    if (keeps_bytes(tensor.window)) {
        store_bytes(request, region, copy->data());
    } else {
        Window local = tensor.window;
        local.offset = 0;
        queue_.add_summary({request.version, request.window, statistics(Tensor(copy, local))});
    }
}

void Capture::store_bytes(const Request& request, const Region& region,
                          const std::byte* hull_bytes) {
    const std::int64_t first = region.hull().begin;
    const std::int64_t total = region.packed_size();
    for (std::int64_t start = 0; start < total; start += kPieceSize) {
        const ByteRange packed{start, std::min(start + kPieceSize, total)};
        std::byte* to = queue_.add_piece(request.version, request.window, start, packed.size());
        region.for_each_run(packed, [&](ByteRange run) {
            std::memcpy(to, hull_bytes + (run.begin - first), run.size());
            to += run.size();
        });
    }
}

}  // namespace traceglass
