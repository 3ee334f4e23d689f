// A strided CPU tensor: a window on a shared storage.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "core/tensor/window.h"

namespace traceglass {

/// A buffer of bytes, aligned for vector instructions. New bytes are not initialized.
class Storage {
public:
    /// Throws if there is not enough memory.
    explicit Storage(std::int64_t size);

    std::byte* data() const { return data_.get(); }
    std::int64_t size() const { return size_; }

    /// Grows to at least `size` bytes and keeps the contents. Earlier pointers become invalid.
    void grow(std::int64_t size);

private:
    struct Release {
        void operator()(std::byte* data) const;
    };

    std::unique_ptr<std::byte, Release> data_;
    std::int64_t size_;
};

/// A handle, as in ATen: copies are the same tensor, and `const` does not protect the elements.
class Tensor {
public:
    /// An undefined tensor. Only `defined` and `toString` may be called on it.
    Tensor() = default;

    /// A view of `storage`. Throws if the window reaches outside it.
    Tensor(std::shared_ptr<Storage> storage, Window window);

    /// A contiguous tensor on a new storage, not initialized.
    static Tensor allocate(ScalarType dtype, Dims sizes);

    bool defined() const { return state_ != nullptr; }
    const Window& window() const { return state_->window; }
    const std::shared_ptr<Storage>& storage() const { return state_->storage; }

    ScalarType dtype() const { return window().dtype; }
    const Dims& sizes() const { return window().sizes; }
    const Dims& strides() const { return window().strides; }
    std::int64_t rank() const { return window().rank(); }
    std::int64_t numel() const { return window().numel(); }

    /// The address of the first element.
    std::byte* bytes() const { return storage()->data() + window().offset * element_size(dtype()); }

    /// Another tensor on the same storage.
    Tensor with_window(Window window) const { return {storage(), std::move(window)}; }

    /// Changes this tensor's window for every handle, and grows its storage if need be.
    void set_window(Window window) const;

    /// The same for all copies of a handle, and different for a view.
    const void* identity() const { return state_.get(); }

    /// `CPUFloatType`, or `UndefinedType`.
    std::string toString() const;

private:
    struct State {
        std::shared_ptr<Storage> storage;
        Window window;
    };

    std::shared_ptr<State> state_;
};

}  // namespace traceglass
