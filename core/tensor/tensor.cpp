#include "core/tensor/tensor.h"

#include <cstring>
#include <new>

#include "core/tensor/error.h"

namespace traceglass {
namespace {

constexpr std::align_val_t kAlignment{64};

}  // namespace

Storage::Storage(std::int64_t size)
    : data_(static_cast<std::byte*>(::operator new(size, kAlignment, std::nothrow))), size_(size) {
    if (!data_) {
        throw Error("there is not enough memory for a tensor of {} bytes", size);
    }
}

void Storage::grow(std::int64_t size) {
    if (size > size_) {
        Storage larger(size);
        std::memcpy(larger.data(), data(), size_);
        data_ = std::move(larger.data_);
        size_ = size;
    }
}

void Storage::Release::operator()(std::byte* data) const {
    ::operator delete(data, kAlignment);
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
