#include "core/tensor/tensor.h"

#include <cstring>
#include <new>

#include "core/tensor/error.h"

namespace traceglass {
namespace {

constexpr std::size_t kAlignment = 64;

// Aligning by hand lets the bytes and their count of owners share one allocation.
std::shared_ptr<std::byte> allocate_bytes(std::int64_t size) {
    try {
        std::size_t space = static_cast<std::size_t>(size) + kAlignment;
        auto block = std::make_shared_for_overwrite<std::byte[]>(space);
        void* start = block.get();
        return {std::move(block),
                static_cast<std::byte*>(std::align(kAlignment, size, start, space))};
    } catch (const std::bad_alloc&) {
        throw Error("there is not enough memory for a tensor of {} bytes", size);
    }
}

}  // namespace

Storage::Storage(std::int64_t size) : data_(allocate_bytes(size)), size_(size) {}

Storage::~Storage() {
    if (DeferredContents* source = source_.load(std::memory_order_acquire)) {
        source->release(*this);
    }
}

void Storage::grow(std::int64_t size) {
    if (size > size_) {
        if (!is_deferred()) {
            reallocate(size);
        }
        size_ = size;
    }
}

void Storage::defer(DeferredContents& source) {
    data_.reset();
    literal_ = false;
    source_.store(&source, std::memory_order_release);
}

void Storage::share(Storage& other) {
    other.grow(size_);
    other.data();
    data_ = other.data_;
    source_.store(nullptr, std::memory_order_release);
}

std::shared_ptr<Storage> Storage::snapshot() {
    auto copy = std::make_shared<Storage>(0);
    copy->share(*this);
    copy->size_ = size_;
    return copy;
}

void Storage::prepare_write() {
    data();
    literal_ = false;
    if (data_.use_count() > 1) {
        reallocate(size_);
    }
}

void Storage::reallocate(std::int64_t size) {
    auto bytes = allocate_bytes(size);
    std::memcpy(bytes.get(), data_.get(), size_);
    data_ = std::move(bytes);
}

Tensor::Tensor(std::shared_ptr<Storage> storage, Window window) {
    if (window.end_byte() > storage->size()) {
        throw Error("a view of type {} needs {} bytes, but its storage has {}", type_name(window),
                    window.end_byte(), storage->size());
    }
    state_ = std::make_shared<State>(State{std::move(storage), std::move(window)});
}

Tensor Tensor::allocate(ScalarType dtype, Dims sizes) {
    Window window = Window::contiguous(dtype, std::move(sizes));
    auto storage = std::make_shared<Storage>(window.end_byte());
    return {std::move(storage), std::move(window)};
}

void Tensor::set_window(Window window) const {
    state_->storage->grow(window.end_byte());
    state_->window = std::move(window);
}

std::string Tensor::toString() const {
    return defined() ? window().type().toString(dtype()) : "UndefinedType";
}

}  // namespace traceglass
