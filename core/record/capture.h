// Copying the contents of live tensors into the write queue.
#pragma once

#include <vector>

#include "core/record/live_tensor.h"
#include "core/record/write_queue.h"

namespace traceglass {

/// Collects what a step has to store, and copies it once the step's rows are all in the queue.
class Capture {
public:
    Capture(WriteQueue& queue, ValuesLevel level, DeviceReader read_device);

    /// Whether the bytes under `window` would be stored, and not only summed up or left out.
    bool keeps_bytes(const Window& window) const;

    /// Asks for `tensor` to be stored as contents of `version`. `window` is the id of its window.
    void request(const LiveTensor& tensor, VersionId version, WindowId window);

    /// Copies all that was asked for. The queue must be locked.
    void flush();

private:
    struct Request {
        LiveTensor tensor;
        VersionId version;
        WindowId window;
    };

    void store(const Request& request);

    /// `hull_bytes` stands for the hull of `region`.
    void store_bytes(const Request& request, const Region& region, const std::byte* hull_bytes);

    WriteQueue& queue_;
    ValuesLevel level_;
    DeviceReader read_device_;
    std::vector<Request> requests_;
};

}  // namespace traceglass
