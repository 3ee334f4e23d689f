#include "core/replay/memory.h"

#include <algorithm>
#include <cstring>

#include "core/kernels/kernels.h"
#include "core/tensor/elements.h"

namespace traceglass {
namespace {

enum : ByteMap::Label { kMissing, kPresent };

/// Whether the two put each element at the same place.
bool same_geometry(const Window& a, const Window& b) {
    if (a.sizes != b.sizes || a.offset != b.offset) {
        return false;
    }
    for (std::size_t dim = 0; dim < a.sizes.size(); ++dim) {
        if (a.sizes[dim] > 1 && a.strides[dim] != b.strides[dim]) {
            return false;
        }
    }
    return true;
}

/// Whether a window covers every byte of a storage of `size` bytes.
bool covers(const Window& window, std::int64_t size) {
    return window.is_contiguous() ? window.numel() * element_size(window.dtype) == size
                                  : Region(window) == Region(ByteRange{0, size});
}

/// Copies `range` of a storage from `recorded`, whose own storage starts at `first`.
void copy_range(Storage& storage, ByteRange range, const Tensor& recorded, std::int64_t first) {
    std::memcpy(storage.data() + range.begin, recorded.bytes() + (range.begin - first),
                range.size());
}

}  // namespace

Standing Memory::standing(ValueId value) const {
    const auto found = storages_.find(trace_.version(value).storage);
    return found == storages_.end() ? Standing::AsRecorded : found->second.standing;
}

std::optional<Tensor> Memory::read_recorded(ValueId value) {
    const auto start = std::chrono::steady_clock::now();
    std::optional<Tensor> tensor = file_.read(value);
    reading_time_ += std::chrono::steady_clock::now() - start;
    return tensor;
}

void Memory::set_standing(Held& held, Standing standing) {
    held.standing = standing;
    worst_ = std::max(worst_, standing);
}

Tensor Memory::view(Held& held, ValueId value) {
    const std::int64_t size = trace_.version(value).size;
    if (!held.storage) {
        held.storage = std::make_shared<Storage>(size);
    }
    held.storage->grow(size);
    return {held.storage, trace_.window(value)};
}

bool Memory::adopt(Held& held, ValueId value, const Tensor& tensor) {
    const Window& window = trace_.window(value);
    if (held.storage || !same_geometry(tensor.window(), window) ||
        !covers(window, trace_.version(value).size)) {
        return false;
    }
    held.storage = tensor.storage();
    held.present = ByteMap(kPresent);
    held.latest_window = trace_.values[value].window;
    held.latest = tensor;
    return true;
}

bool Memory::load_missing(Held& held, ValueId value) {
    const Region region(trace_.window(value));
    if (!held.present.any(region, kMissing)) {
        return true;
    }
    // No step of this replay wrote the missing bytes, so the recording's are right.
    const std::optional<Tensor> recorded = read_recorded(value);
    if (!recorded) {
        return false;
    }
    if (!adopt(held, value, *recorded)) {
        view(held, value);
        region.for_each_run([&](ByteRange run) {
            held.present.for_each(run, [&](ByteRange part, ByteMap::Label label) {
                if (label == kMissing) {
                    copy_range(*held.storage, part, *recorded, region.hull().begin);
                }
            });
        });
        held.present.assign(region, kPresent);
    }
    return true;
}

Tensor Memory::get(ValueId value, bool to_read) {
    Held& storage = held(value);
    if (storage.standing == Standing::Reshaped) {
        const auto found = storage.reshaped.find(value);
        return found == storage.reshaped.end() ? Tensor() : found->second;
    }
    if (to_read && storage.standing == Standing::Unavailable) {
        return {};
    }
    // A step that writes gets a handle of its own, which it may resize.
    if (to_read && storage.latest_window == trace_.values[value].window) {
        return storage.latest;
    }
    if (!trace_.window(value).is_addressable() || (to_read && !load_missing(storage, value))) {
        return {};
    }
    return view(storage, value);
}

void Memory::put(ValueId value, const Tensor& tensor, Standing standing) {
    Held& storage = held(value);
    if (storage.standing == Standing::Reshaped || tensor.sizes() != trace_.window(value).sizes) {
        set_standing(storage, Standing::Reshaped);
        storage.reshaped[value] = tensor;
        return;
    }
    if (adopt(storage, value, tensor)) {
        set_standing(storage, standing);
        return;
    }
    const bool is_alias = tensor.storage() == storage.storage;
    if (!is_alias || !same_geometry(tensor.window(), trace_.window(value))) {
        kernels::copy(view(storage, value), is_alias ? contiguous_copy(tensor) : tensor);
    }
    mark(value, standing);
}

bool Memory::restore(ValueId value) {
    const std::optional<Tensor> recorded = read_recorded(value);
    if (!recorded) {
        return false;
    }
    Held& storage = held(value);
    if (!adopt(storage, value, *recorded)) {
        view(storage, value);
        const Region region(trace_.window(value));
        region.for_each_run([&](ByteRange run) {
            copy_range(*storage.storage, run, *recorded, region.hull().begin);
        });
    }
    mark(value, Standing::AsRecorded);
    return true;
}

void Memory::mark(ValueId value, Standing standing) {
    Held& storage = held(value);
    const Region region(trace_.window(value));
    const bool is_whole = covers(trace_.window(value), trace_.version(value).size) &&
                          storage.standing != Standing::Reshaped;
    set_standing(storage, is_whole ? standing : std::max(storage.standing, standing));
    if (standing != Standing::Unavailable) {
        storage.present.assign(region, kPresent);
    }
}

}  // namespace traceglass
