// A tensor of the running program, as a front end describes it to the recorder.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "core/tensor/region.h"

namespace traceglass {

/// Tells live objects apart. It may be used again once its object is gone.
using ObjectKey = const void*;

struct LiveTensor {
    /// The tensor object. It only picks between equal views, so its reuse does no harm.
    ObjectKey tensor = nullptr;
    /// The storage. The front end must call `Recorder::forget_storage` before this key is reused.
    ObjectKey storage = nullptr;
    /// The start of the storage, or null if the host cannot address it.
    const std::byte* data = nullptr;
    std::int64_t storage_size = 0;
    Window window;
};

/// Copies a range of the storage of a tensor without host `data`. Returns false if it cannot.
using DeviceReader = std::function<bool(const LiveTensor&, ByteRange, std::byte* destination)>;

}  // namespace traceglass
