// Follows the live storages of a program through their versions, and turns tensors into values.
#pragma once

#include <map>
#include <optional>
#include <unordered_map>

#include "core/record/capture.h"
#include "core/store/checksum.h"
#include "core/tensor/byte_map.h"

namespace traceglass {

/// The queue must be locked around each call, and the capture flushed after it.
class StorageTracker {
public:
    /// A part of a storage that the program can write unseen.
    struct Exposure {
        Window window;
        FrameId frame;  ///< Where it was given away.
        Checksum hash;
        bool is_to_threads = false;
    };

    StorageTracker(WriteQueue& queue, Capture& capture) : queue_(queue), capture_(capture) {}

    /// The value that `tensor` is now. Stores what `access` reads of it, if that is not yet stored.
    ValueId use(const LiveTensor& tensor, Access access);

    /// The value of a tensor that `step` returned without writing an operand: a view if its storage
    /// is known, and otherwise new contents.
    ValueId add_result(const LiveTensor& tensor, StepId step, const Call& call);

    /// Makes a new version in which `step` has written `tensor`, and returns its value there.
    ValueId add_write(const LiveTensor& tensor, StepId step, const Call& call);

    /// Whether `tensor` came from outside and no step has written its storage.
    bool is_untouched(const LiveTensor& tensor) const;

    void expose(const LiveTensor& tensor, StepId escape, FrameId frame);

    /// Exposes the whole storage if a step made it and it is not exposed yet.
    void expose_to_threads(const LiveTensor& tensor, FrameId frame);

    /// The exposure of the tensor's storage, if its bytes have changed since they were last seen.
    const Exposure* unseen_change(const LiveTensor& tensor) const;

    /// The escape that gave away the memory at `address`, if one did.
    StepId escape_holding(const std::byte* address) const;

    void note_unseen_work() { outside_origin_ = Origin::Unseen; }
    bool knows(ObjectKey storage) const { return storages_.contains(storage); }
    void forget(ObjectKey storage);

private:
    /// The value that a tensor object had when it was last seen.
    struct Sighting {
        ValueId value;
        VersionId version;
        WindowId window;
    };

    struct Tracked {
        Version row;  ///< Of the current version.
        VersionId version;
        VersionId observed;        ///< The version that bytes first seen now belong to.
        Sighting latest;           ///< The last value made on it.
        ByteMap stored;            ///< Which bytes the trace can tell.
        std::int64_t patched = 0;  ///< Bytes written since the last checkpoint.
        bool is_blank = false;     ///< It began unwritten, so only what is read is worth storing.
        std::optional<ScalarType> made_as;  ///< Its dtype, if a step made it.
        std::unique_ptr<Exposure> exposure;
        const std::byte* exposed_at = nullptr;
    };

    /// Host memory that an escape gave away.
    struct Escaped {
        const std::byte* end;
        StepId step;
    };

    /// Finds the tensor's storage, or starts it as the work of `step` or else as one from outside.
    Tracked& track(const LiveTensor& tensor, StepId step);
    void grow(Tracked& storage, const LiveTensor& tensor);
    void observe(Tracked& storage, const LiveTensor& tensor, WindowId window);
    ValueId add_value(Tracked& storage, const LiveTensor& tensor, WindowId window, StepId step);

    WriteQueue& queue_;
    Capture& capture_;
    std::unordered_map<ObjectKey, Tracked> storages_;
    std::unordered_map<ObjectKey, Sighting> sightings_;
    std::map<const std::byte*, Escaped> escaped_;
    std::int64_t storage_count_ = 0;
    Origin outside_origin_ = Origin::Captured;
};

}  // namespace traceglass
