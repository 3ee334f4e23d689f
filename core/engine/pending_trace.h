// The trace of the steps that have been deferred. Lazy tensors and placeholders are its values.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/engine/trace_cache.h"
#include "core/rewrite/slice.h"

namespace traceglass::engine {

/// There is one for all threads, so that a lazy tensor can pass between them. Steps that no lazy
/// tensor needs any more are dropped from time to time, which renumbers the rest.
class PendingTrace final : private DeferredContents {
public:
    /// Where the trace ended when an extraction began.
    struct Mark {
        std::int32_t storage_count = 0;
        /// Older storages that have been written since, each with the version to go back to.
        std::vector<std::pair<std::shared_ptr<Storage>, VersionId>> overwritten;
    };

    /// A slice, with the contents of its constants.
    struct Extract {
        Slice slice;
        std::vector<std::shared_ptr<Storage>> constants;
    };

    struct Appended {
        StepId step;
        std::vector<Tensor> results;
    };

    static PendingTrace& instance();

    /// Adds a step whose effects have been refined and whose results have these `windows`.
    /// `mark` may be null.
    Appended append(const Call& call, std::span<const Tensor> operands,
                    std::span<const Window> windows, Mark* mark);

    /// The trace that reading `tensor` now would look up in the cache.
    BoundTrace trace_of(const Tensor& tensor);

    /// Keeps all ids as they are until `roll_back`.
    Mark mark();

    /// Undoes the writes to storages that are older than `mark`.
    void roll_back(const Mark& mark);

    /// The id that the next step will get.
    StepId next_step();

    /// A tensor that has no contents and never will.
    Tensor add_placeholder(const Window& window);

    /// The ancestors of `outputs`, with all known contents as constants. Throws if they reach a
    /// placeholder that is not among `placeholders`.
    Extract extract(std::span<const ValueId> placeholders, std::span<const Tensor> outputs);

    ValueId value_of(const Tensor& tensor);

private:
    /// Contents that are at hand, on a storage that nothing writes.
    struct Known {
        std::shared_ptr<Storage> contents;
        bool is_literal = false;
    };

    PendingTrace() = default;
    ~PendingTrace() = default;

    void fill(Storage& storage) override;
    void release(Storage& storage) noexcept override;

    const Trace& trace() const { return builder_.trace(); }
    VersionId version_of(Storage& storage);
    ValueId add_value(VersionId version, const Window& window, StepId step);
    void note_value(ValueId value);
    Tensor add_deferred(const Window& window, StepId step);
    ValueId add_write(const Tensor& tensor, const Window& window, Mark* mark);
    void hold(Storage& storage, VersionId version);
    void add_known(VersionId version, Known known);
    void hand_over(VersionId version, Storage& storage);

    CutOf lazy_cuts() const;
    ValueId written_value(VersionId version) const;
    Extract copy(std::span<const StepId> steps, std::span<const ValueId> placeholders,
                 std::span<const ValueId> outputs, const CutOf& cut_of) const;
    BoundTrace bind(Extract extract) const;
    void compact_if_due();

    std::recursive_mutex mutex_;
    TraceBuilder builder_;
    std::unordered_map<std::uint64_t, ValueId> values_;  ///< By version and window.
    std::unordered_map<VersionId, Known> known_;
    std::unordered_map<const std::byte*, VersionId> versions_by_bytes_;
    std::unordered_map<Storage*, VersionId> deferred_;  ///< The storages that the program holds.
    std::unordered_map<VersionId, Storage*> holders_;   ///< The inverse of `deferred_`.
    std::int64_t known_bytes_ = 0;
    std::int64_t compact_at_ = 0;
    int pins_ = 0;  ///< While it is positive, ids stay as they are.
};

}  // namespace traceglass::engine
