// A label for every byte of a storage, held as coalescing intervals.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "core/tensor/region.h"

namespace traceglass {

/// Allocates nothing while all bytes have one label, as those of most storages do.
class ByteMap {
public:
    using Label = std::uint32_t;

    explicit ByteMap(Label everywhere = 0);
    ByteMap(ByteMap&&) noexcept;
    ByteMap& operator=(ByteMap&&) noexcept;
    ~ByteMap();

    void assign(ByteRange range, Label label);
    void assign(const Region& region, Label label);

    /// The label of all bytes of `range`, if they have the same one.
    std::optional<Label> uniform(ByteRange range) const;

    /// Calls `visit` for each stretch of `range` that has one label, in order.
    void for_each(ByteRange range, const std::function<void(ByteRange, Label)>& visit) const;

    /// Calls `visit` at least once for each label that occurs in `region`.
    template <typename Visit>
    void for_each_label(const Region& region, Visit&& visit) const {
        if (region.empty()) {
            return;
        }
        if (const auto label = uniform(region.hull())) {
            visit(*label);
            return;
        }
        const std::function<void(ByteRange, Label)> each = [&](ByteRange, Label label) {
            visit(label);
        };
        region.for_each_run([&](ByteRange run) { for_each(run, each); });
    }

    /// Whether any byte of `region` has `label`.
    bool any(const Region& region, Label label) const;

private:
    struct Intervals;

    Label everywhere_;
    std::unique_ptr<Intervals> intervals_;  ///< If present, it covers every byte.
};

/// Whether two windows on one storage share a byte. One without addressable bytes is all of it.
bool overlap(const Window& a, const Window& b);

}  // namespace traceglass
