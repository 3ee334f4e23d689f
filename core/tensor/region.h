// The bytes of a storage that a window touches, as a pattern of equal runs.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/tensor/window.h"

namespace traceglass {

/// The bytes from `begin` up to but not including `end`.
struct ByteRange {
    std::int64_t begin = 0;
    std::int64_t end = 0;

    std::int64_t size() const { return end - begin; }
    bool empty() const { return end <= begin; }
    bool contains(ByteRange other) const { return begin <= other.begin && other.end <= end; }
    bool operator==(const ByteRange&) const = default;
};

inline ByteRange intersect(ByteRange a, ByteRange b) {
    return {std::max(a.begin, b.begin), std::min(a.end, b.end)};
}

/// Exactly the bytes under a window, whatever the order of its dimensions. The runs laid end to
/// end are the region's packed form, which is what a trace stores.
class Region {
public:
    Region() = default;
    explicit Region(ByteRange range) : offset_(range.begin), run_(range.size()) {}
    explicit Region(const Window& window);

    bool empty() const { return run_ == 0; }
    bool is_one_run() const { return counts_.empty(); }

    /// The smallest range that holds every run.
    ByteRange hull() const;

    /// The size of the packed form.
    std::int64_t packed_size() const;

    /// True if every byte of `other` is surely in this region; a test of shape, not of each run.
    bool surely_contains(const Region& other) const;

    /// Calls `visit(ByteRange)` for each run, or part of one, that makes up `packed`, a range of
    /// the packed form.
    template <typename Visit>
    void for_each_run(ByteRange packed, Visit&& visit) const {
        for (std::int64_t at = packed.begin; at < packed.end;) {
            const std::int64_t within = at % run_;
            const std::int64_t length = std::min(run_ - within, packed.end - at);
            const std::int64_t begin = run_begin(at / run_) + within;
            visit(ByteRange{begin, begin + length});
            at += length;
        }
    }

    template <typename Visit>
    void for_each_run(Visit&& visit) const {
        for_each_run({0, packed_size()}, visit);
    }

    bool operator==(const Region&) const = default;

private:
    std::int64_t run_begin(std::int64_t index) const;

    std::int64_t offset_ = 0;
    std::int64_t run_ = 0;
    Dims counts_;   ///< How the run repeats, smallest stride first.
    Dims strides_;  ///< In bytes.
};

/// Whether two windows on one storage hold the same elements, in whatever order and shape.
bool same_elements(const Window& a, const Window& b);

}  // namespace traceglass
