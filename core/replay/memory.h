// The storages of a trace as a replay holds them: computed where it ran, read from the file
// elsewhere.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <unordered_map>

#include "core/store/trace_file.h"
#include "core/tensor/byte_map.h"

namespace traceglass {

/// How a storage relates to the recording, from the best to the worst.
enum class Standing : std::uint8_t {
    AsRecorded,   ///< Up to rounding.
    Changed,      ///< It follows from a replaced value.
    Reshaped,     ///< Changed, and of other sizes than recorded, so no recorded window fits it.
    Unavailable,  ///< It follows from a step that could be neither run nor reused.
};

/// Holds only the current version of each storage, so values must be asked for in the order of the
/// steps.
class Memory {
public:
    explicit Memory(const TraceFile& file) : file_(file), trace_(file.trace()) {}

    Standing standing(ValueId value) const;
    bool is_all_as_recorded() const { return worst_ == Standing::AsRecorded; }

    /// The tensor of `value`, undefined if it is unavailable or was not recorded. With `to_read`
    /// false, its elements may be anything.
    Tensor get(ValueId value, bool to_read);

    /// Makes `tensor` the contents of `value`, on which it takes its storage if it can. Its dtype
    /// must be the recorded one.
    void put(ValueId value, const Tensor& tensor, Standing standing);

    /// Gives `value` its recorded contents. Returns false if the trace does not hold them.
    bool restore(ValueId value);

    /// Notes that the elements of `value` were written in place, or are lost.
    void mark(ValueId value, Standing standing);

    void release(StorageId storage) { storages_.erase(storage); }

    /// The recorded contents, and the time spent in all such reads.
    std::optional<Tensor> read_recorded(ValueId value);
    std::chrono::duration<double> reading_time() const { return reading_time_; }

private:
    struct Held {
        std::shared_ptr<Storage> storage;
        ByteMap present;
        Standing standing = Standing::AsRecorded;
        /// The tensor last put, which is usually the next one asked for.
        WindowId latest_window;
        Tensor latest;
        std::unordered_map<ValueId, Tensor> reshaped;
    };

    Held& held(ValueId value) { return storages_[trace_.version(value).storage]; }
    void set_standing(Held& held, Standing standing);
    Tensor view(Held& held, ValueId value);
    bool load_missing(Held& held, ValueId value);
    bool adopt(Held& held, ValueId value, const Tensor& tensor);

    const TraceFile& file_;
    const Trace& trace_;
    std::unordered_map<StorageId, Held> storages_;
    Standing worst_ = Standing::AsRecorded;  ///< That any storage has had.
    std::chrono::duration<double> reading_time_{};
};

}  // namespace traceglass
