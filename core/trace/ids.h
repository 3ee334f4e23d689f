// Typed row numbers, and the tables that they index.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace traceglass {

/// The number of a row, from 0. The default is "none", which converts to false.
template <typename Tag>
struct Id {
    std::int32_t index = -1;

    constexpr Id() = default;
    constexpr explicit Id(std::int64_t row) : index(static_cast<std::int32_t>(row)) {}

    constexpr explicit operator bool() const { return index >= 0; }
    constexpr auto operator<=>(const Id&) const = default;
};

using StepId = Id<struct StepTag>;
using CallId = Id<struct CallTag>;
using ValueId = Id<struct ValueTag>;
using WindowId = Id<struct WindowTag>;
using VersionId = Id<struct VersionTag>;
using StorageId = Id<struct StorageTag>;
using ScopeId = Id<struct ScopeTag>;
using FrameId = Id<struct FrameTag>;

/// A vector that only its own kind of id can index.
template <typename Key, typename Row>
class Table {
public:
    Table() = default;
    explicit Table(std::int64_t size) : rows_(size) {}
    Table(std::int64_t size, const Row& row) : rows_(size, row) {}

    decltype(auto) operator[](Key id) { return rows_[id.index]; }
    decltype(auto) operator[](Key id) const { return rows_[id.index]; }

    Key add(Row row) {
        rows_.push_back(std::move(row));
        return Key(size() - 1);
    }

    std::int32_t size() const { return static_cast<std::int32_t>(rows_.size()); }
    bool empty() const { return rows_.empty(); }
    bool contains(Key id) const { return id && id.index < size(); }
    void clear() { rows_.clear(); }
    void reserve(std::int64_t size) { rows_.reserve(size); }

    auto begin() const { return rows_.begin(); }
    auto end() const { return rows_.end(); }

private:
    std::vector<Row> rows_;
};

}  // namespace traceglass

template <typename Tag>
struct std::hash<traceglass::Id<Tag>> {
    std::size_t operator()(traceglass::Id<Tag> id) const noexcept { return id.index; }
};
