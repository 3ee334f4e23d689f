// Reusing the traces of lazy tensors, and promoting the constants that vary between them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <mutex>
#include <vector>

#include "core/engine/explicit_trace.h"

namespace traceglass {

/// A trace, and the inputs to call it with.
struct BoundTrace {
    ExplicitTrace trace;
    std::vector<Tensor> inputs;
};

struct TraceCacheLimits {
    std::size_t traces = 256;
    std::int64_t bytes = std::int64_t{256} << 20;  ///< Of constants and steps together.
};

/// Finds traces by their structure. When it is full, the one that was used longest ago goes. Any
/// number of threads may use it at once.
class TraceCache {
public:
    explicit TraceCache(TraceCacheLimits limits = {}) : limits_(limits) {}

    /// An equivalent of `bound` whose trace is the cached one, which is added if there was none.
    /// Where a cached trace differs only in the contents of constants, those become inputs, after
    /// the existing ones, for this look-up and all later ones.
    BoundTrace look_up(BoundTrace bound);

    /// Without promotion, traces with different constants are cached apart. It is on at first.
    void set_promotion(bool promotes);

    std::size_t size() const;
    void clear();

private:
    struct Entry {
        std::size_t hash = 0;
        std::int64_t bytes = 0;
        ExplicitTrace first;            ///< As it was first seen.
        ExplicitTrace current;          ///< With its promoted constants as inputs.
        std::vector<bool> is_promoted;  ///< For each constant of `first`.
    };

    void add(const ExplicitTrace& trace, std::size_t hash);

    mutable std::mutex mutex_;
    TraceCacheLimits limits_;
    bool promotes_ = true;
    std::list<Entry> entries_;  ///< The latest used first.
    std::int64_t bytes_ = 0;
};

/// The cache through which all lazy tensors are evaluated.
TraceCache& trace_cache();

}  // namespace traceglass
