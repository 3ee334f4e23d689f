// The tensor as kernels see it: a plain value whose views allocate nothing.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>

#include "core/kernels/array/execution.h"
#include "core/tensor/error.h"
#include "core/tensor/tensor.h"
#include "core/trace/call.h"

namespace traceglass::kernels {

/// A window with its storage, which is null during inference; or a number that stands for a tensor.
class Array : public Window {
public:
    Array(const Window& window, std::shared_ptr<Storage> storage, bool is_operand = false);
    explicit Array(const Tensor& tensor) : Array(tensor.window(), tensor.storage(), true) {}

    /// Numbers have no dimensions, and yield to tensors of their kind in type promotion.
    Array(double number);
    Array(Index number);
    Array(int number) : Array(Index{number}) {}
    explicit Array(bool number);

    // Out of line, because inlining them into every kernel doubles the time to compile.
    Array(const Array& other);
    Array(Array&& other) noexcept;
    Array& operator=(const Array& other);
    Array& operator=(Array&& other) noexcept;
    ~Array();

    bool is_number() const { return is_number_; }

    /// Whether it is a view of a tensor that the caller gave, and not of one that a kernel made.
    bool is_operand() const { return is_operand_; }

    const std::shared_ptr<Storage>& storage() const { return storage_; }

    /// The address of the first element.
    std::byte* bytes() const;

    template <typename T>
    T* data() const {
        return reinterpret_cast<T*>(bytes());
    }

    /// The only element, converted.
    double real() const;
    Index integer() const;

    /// Makes a negative dimension count from the end. Throws if it is out of range. A tensor
    /// without dimensions takes 0 and -1.
    Index axis(Index dim) const;
    Index size(Index dim) const;

    /// Views. Each takes negative dimensions, and throws on arguments that are out of range.
    Array with(const Window& window) const;
    // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): the window's lose the storage.
    Array narrow(Index dim, Index start, Index length) const;
    Array select(Index dim, Index index) const;
    // NOLINTEND(bugprone-derived-method-shadowing-base-method)
    Array every(Index dim, Index step) const;
    Array unsqueeze(Index dim) const;
    Array permute(const Dims& order) const;
    Array transpose(Index first = -2, Index second = -1) const;
    Array move_dim(Index from, Index to) const;
    Array expand(const Dims& shape) const;
    Array diagonal(Index shift, Index first, Index second) const;

    /// A view with other sizes, of which one may be -1, if the strides allow it.
    std::optional<Array> try_view(Dims shape) const;

    /// Each returns this array, or a view of it, if that will do, and else a copy.
    Array reshape(const Dims& shape) const;
    Array to(ScalarType type) const&;
    Array to(ScalarType type) &&;
    Array packed() const { return packed(dtype); }
    Array packed(ScalarType type) const;
    Array in_format(MemoryFormat format, ScalarType type) const;

    /// A copy whose dimensions lie in memory in the same order.
    Array clone() const { return clone(dtype); }
    Array clone(ScalarType type) const;

    /// The format that PyTorch would give the result of convolving or pooling this.
    MemoryFormat suggested_format() const;

private:
    std::shared_ptr<Storage> storage_;
    alignas(Index) mutable std::byte number_[sizeof(Index)] = {};
    bool is_number_ = false;
    bool is_operand_ = false;
};

/// Arrays that one loop visits together.
using ArrayRefs = std::span<const Array* const>;

/// New arrays. Those of `allocate` and `empty` are not initialized.
Array allocate(const Window& window);
Array empty(ScalarType dtype, const Dims& sizes);
Array full(ScalarType dtype, const Dims& sizes, const Array& value);
Array zeros(ScalarType dtype, const Dims& sizes);

/// The Long elements 0 to `count`, without `count`.
Array iota(Index count);

/// Copies with broadcasting and conversion. The two may overlap.
void assign(const Array& destination, const Array& source);

/// Whether it has been expanded, so that several elements share their memory.
bool repeats_elements(const Array& array);

/// Whether writing `destination` an element at a time could change elements of `source` that are
/// still to be read.
bool overlaps_partly(const Array& destination, const Array& source);

}  // namespace traceglass::kernels
