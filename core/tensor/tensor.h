// A strided CPU tensor: a window on a shared storage.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "core/tensor/window.h"

namespace traceglass {

class Storage;

/// Stands behind the storages of lazy tensors, and outlives them.
class DeferredContents {
public:
    /// Computes the bytes of `storage` and hands them over with `Storage::share`, or throws.
    virtual void fill(Storage& storage) = 0;

    /// `storage` is being destroyed without having been filled.
    virtual void release(Storage& storage) noexcept = 0;

protected:
    ~DeferredContents() = default;
};

/// A buffer of bytes, aligned for vector instructions. New bytes are not initialized.
class Storage {
public:
    /// Throws if there is not enough memory.
    explicit Storage(std::int64_t size);

    /// Allocates nothing: `source` computes the bytes when they are first asked for.
    Storage(std::int64_t size, DeferredContents& source) : size_(size), source_(&source) {}

    Storage(const Storage&) = delete;
    Storage& operator=(const Storage&) = delete;
    ~Storage();

    std::byte* data() {
        if (DeferredContents* source = source_.load(std::memory_order_acquire)) [[unlikely]] {
            source->fill(*this);
        }
        return data_.get();
    }

    std::int64_t size() const { return size_; }

    /// Grows to at least `size` bytes and keeps the contents. Earlier pointers become invalid.
    void grow(std::int64_t size);

    /// Whether its bytes have yet to be computed.
    bool is_deferred() const { return source_.load(std::memory_order_acquire) != nullptr; }

    /// Drops the bytes and leaves the next ones to `source`.
    void defer(DeferredContents& source);

    /// Takes the bytes of `other` without copying them. Call `prepare_write` before writing either.
    void share(Storage& other);

    /// A new storage that shares these bytes, and so keeps them as they are now.
    std::shared_ptr<Storage> snapshot();

    /// Copies the bytes if they are shared, which makes earlier pointers invalid.
    void prepare_write();

    /// Whether it holds data that the program spelled out. `prepare_write` and `defer` end that.
    bool is_literal() const { return literal_; }
    void set_literal(bool literal) { literal_ = literal; }

private:
    void reallocate(std::int64_t size);

    std::shared_ptr<std::byte> data_;
    std::int64_t size_;
    std::atomic<DeferredContents*> source_ = nullptr;
    bool literal_ = false;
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
