#include "core/record/storage_tracker.h"

#include <algorithm>

namespace traceglass {
namespace {

enum : ByteMap::Label { kNotStored, kStored };

/// What a patch costs a reader beyond its bytes. Counting it bounds the chain of tiny writes.
constexpr std::int64_t kPatchOverhead = 256;

std::int64_t size_of(const LiveTensor& tensor) {
    return std::max(tensor.storage_size, tensor.window.end_byte());
}

/// The tensor's whole storage, as one row of elements of `dtype`.
LiveTensor whole_storage(LiveTensor tensor, ScalarType dtype) {
    const Device device = tensor.window.device;
    tensor.window = Window::contiguous(dtype, {tensor.storage_size / element_size(dtype)});
    tensor.window.device = device;
    return tensor;
}

Checksum hash_under(const LiveTensor& tensor, const Window& window) {
    const ByteRange range = intersect(Region(window).hull(), {0, tensor.storage_size});
    if (tensor.data == nullptr || range.empty()) {
        return {};
    }
    return checksum({tensor.data + range.begin, static_cast<std::size_t>(range.size())});
}

}  // namespace

StorageTracker::Tracked& StorageTracker::track(const LiveTensor& tensor, StepId step) {
    const auto [entry, is_new] = storages_.try_emplace(tensor.storage);
    Tracked& storage = entry->second;
    if (is_new) {
        storage.row = {.storage = StorageId(storage_count_++),
                       .step = step,
                       .escape = escape_holding(tensor.data),
                       .origin = step ? Origin::Step : outside_origin_,
                       .size = size_of(tensor)};
        storage.version = storage.observed = queue_.add_version(storage.row);
        storage.row.escape = {};
    }
    return storage;
}

void StorageTracker::grow(Tracked& storage, const LiveTensor& tensor) {
    if (size_of(tensor) > storage.row.size) {
        storage.stored.assign(ByteRange{storage.row.size, size_of(tensor)}, kNotStored);
        storage.row.parent = storage.version;
        storage.row.written = {};
        storage.row.size = size_of(tensor);
        storage.version = queue_.add_version(storage.row);
        // What a resize adds is unwritten.
        storage.is_blank = true;
    }
}

void StorageTracker::observe(Tracked& storage, const LiveTensor& tensor, WindowId window) {
    const Region region(tensor.window);
    if (!storage.stored.any(region, kNotStored)) {
        return;
    }
    capture_.request(tensor, storage.observed, window);
    storage.stored.assign(region, kStored);
}

ValueId StorageTracker::add_value(Tracked& storage, const LiveTensor& tensor, WindowId window,
                                  StepId step) {
    storage.latest = {queue_.add_value({storage.version, window, step}), storage.version, window};
    sightings_[tensor.tensor] = storage.latest;
    return storage.latest.value;
}

ValueId StorageTracker::use(const LiveTensor& tensor, Access access) {
    Tracked& storage = track(tensor, {});
    grow(storage, tensor);
    const WindowId window = queue_.add_window(tensor.window);
    if (access == Access::Read || access == Access::Update ||
        (access == Access::View && !storage.is_blank)) {
        observe(storage, tensor, window);
    }
    const auto is_current = [&](const Sighting& seen) {
        return seen.version == storage.version && seen.window == window;
    };
    if (const auto seen = sightings_.find(tensor.tensor);
        seen != sightings_.end() && is_current(seen->second)) {
        return seen->second.value;
    }
    if (is_current(storage.latest)) {
        sightings_[tensor.tensor] = storage.latest;
        return storage.latest.value;
    }
    return add_value(storage, tensor, window, {});
}

ValueId StorageTracker::add_result(const LiveTensor& tensor, StepId step, const Call& call) {
    // `set_` hands a tensor a storage that it did not make.
    const bool is_made = !knows(tensor.storage) && call.op != "aten::set_";
    Tracked& storage = track(tensor, is_made ? step : StepId());
    grow(storage, tensor);
    const WindowId window = queue_.add_window(tensor.window);
    if (is_made) {
        storage.made_as = tensor.window.dtype;
    }
    if (is_made && (call.traits.uninitialized || call.traits.remote)) {
        storage.is_blank = true;
    } else if (is_made && Region(tensor.window) == Region(ByteRange{0, storage.row.size})) {
        // The usual case, which `observe` would pay for with an interval map.
        capture_.request(tensor, storage.version, window);
        storage.stored = ByteMap(kStored);
    } else if (storage.row.origin == Origin::Step && (is_made || !storage.is_blank)) {
        observe(storage, tensor, window);
    }
    return add_value(storage, tensor, window, step);
}

ValueId StorageTracker::add_write(const LiveTensor& tensor, StepId step, const Call& call) {
    Tracked& storage = track(tensor, {});
    const WindowId window = queue_.add_window(tensor.window);
    storage.row = {.storage = storage.row.storage,
                   .parent = storage.version,
                   .step = step,
                   .written = window,
                   .size = std::max(storage.row.size, size_of(tensor))};
    storage.version = storage.observed = queue_.add_version(storage.row);

    const Region region(tensor.window);
    if (call.traits.remote) {
        // The data is there once the program has waited for it, which it does before it reads.
        storage.stored.assign(region, kNotStored);
        storage.is_blank = true;
        return add_value(storage, tensor, window, step);
    }
    const ByteRange all{0, storage.row.size};
    storage.stored.assign(region, kStored);
    storage.patched =
        region == Region(all) ? 0 : storage.patched + region.packed_size() + kPatchOverhead;
    const LiveTensor whole = whole_storage(tensor, ScalarType::Byte);
    if (storage.patched >= all.size() && storage.stored.uniform(all) == kStored &&
        tensor.window.is_addressable() && capture_.keeps_bytes(whole.window)) {
        capture_.request(whole, storage.version, queue_.add_window(whole.window));
        storage.patched = 0;
    } else {
        capture_.request(tensor, storage.version, window);
    }
    if (storage.exposure) {
        storage.exposure->hash = hash_under(tensor, storage.exposure->window);
    }
    return add_value(storage, tensor, window, step);
}

bool StorageTracker::is_untouched(const LiveTensor& tensor) const {
    return storages_.at(tensor.storage).row.origin != Origin::Step;
}

void StorageTracker::expose(const LiveTensor& tensor, StepId escape, FrameId frame) {
    Tracked& storage = track(tensor, {});
    Window window = tensor.window;
    if (storage.exposure) {
        const Window& earlier = storage.exposure->window;
        window = Region(earlier).surely_contains(Region(window))
                     ? earlier
                     : whole_storage(tensor, window.dtype).window;
    }
    storage.exposure = std::make_unique<Exposure>(window, frame, hash_under(tensor, window));
    if (escape && tensor.data != nullptr) {
        escaped_.erase(storage.exposed_at);
        storage.exposed_at = tensor.data;
        escaped_[tensor.data] = {tensor.data + tensor.storage_size, escape};
    }
}

void StorageTracker::expose_to_threads(const LiveTensor& tensor, FrameId frame) {
    const auto found = storages_.find(tensor.storage);
    if (found != storages_.end() && found->second.made_as && !found->second.exposure) {
        expose(whole_storage(tensor, *found->second.made_as), {}, frame);
        found->second.exposure->is_to_threads = true;
    }
}

const StorageTracker::Exposure* StorageTracker::unseen_change(const LiveTensor& tensor) const {
    const auto found = storages_.find(tensor.storage);
    const Exposure* exposure = found == storages_.end() ? nullptr : found->second.exposure.get();
    return exposure != nullptr && hash_under(tensor, exposure->window) != exposure->hash ? exposure
                                                                                         : nullptr;
}

StepId StorageTracker::escape_holding(const std::byte* address) const {
    auto after = escaped_.upper_bound(address);
    if (after == escaped_.begin()) {
        return {};
    }
    const Escaped& before = (--after)->second;
    return std::less()(address, before.end) ? before.step : StepId();
}

void StorageTracker::forget(ObjectKey storage) {
    if (const auto found = storages_.find(storage); found != storages_.end()) {
        escaped_.erase(found->second.exposed_at);
        storages_.erase(found);
    }
}

}  // namespace traceglass
