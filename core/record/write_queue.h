// Hands rows and bytes to a thread that writes them, so that the recorded program does not wait.
#pragma once

#include <condition_variable>
#include <exception>
#include <filesystem>
#include <memory>
#include <mutex>
#include <span>
#include <thread>
#include <unordered_map>
#include <vector>

#include <boost/container_hash/hash.hpp>

#include "core/store/trace_writer.h"

namespace traceglass {

/// Numbers the rows that it is given, and interns calls and windows. Hold it locked while adding:
/// the writer takes rows only while it is unlocked or within `add_piece`, so a kill never leaves
/// half a step. If writing fails, all later rows are dropped and `finish` throws.
class WriteQueue {
public:
    WriteQueue(const std::filesystem::path& path, const Run& run);

    /// Without `finish`, writes what is queued and leaves the trace marked unfinished.
    ~WriteQueue();

    /// Waits while the queue is full.
    void lock();
    void unlock();

    StepId next_step() const { return StepId(counts_.steps); }
    StepId add_step(Call call, ScopeId scope, FrameId frame, std::span<const ValueId> operands,
                    std::span<const ValueId> results, StepId forward);
    WindowId add_window(const Window& window);
    ValueId add_value(const Value& value);
    VersionId add_version(const Version& version);
    ScopeId add_scope(Scope scope);
    FrameId add_frame(Frame frame);
    void add_binding(Binding binding);
    void add_caveat(std::string text);
    void add_source(SourceLine line);
    void add_summary(const Summary& summary);

    /// Adds a piece of `size` bytes, at most `kPieceSize`, and returns the memory to fill before
    /// the next call or `unlock`. Waits while the queue is full.
    std::byte* add_piece(VersionId version, WindowId window, std::int64_t start, std::int64_t size);

    void finish(Ending ending, StepId failure);

private:
    using Block = std::unique_ptr<std::byte[]>;

    struct Batch {
        Trace rows;
        std::vector<Piece> pieces;
        std::vector<Summary> summaries;
        std::vector<SourceLine> source;
        std::vector<Block> blocks;  ///< Of `kPieceSize` bytes each; they hold the pieces.
        std::int64_t free_in_block = 0;

        /// Roughly the memory that it holds.
        std::int64_t weight() const;
        bool is_worth_waking() const;
    };

    struct Counts {
        std::int64_t steps = 0;
        std::int64_t calls = 0;
        std::int64_t windows = 0;
        std::int64_t values = 0;
        std::int64_t versions = 0;
        std::int64_t scopes = 0;
        std::int64_t frames = 0;
    };

    void wait_for_room();
    void write_until_closed();
    void write(const Batch& batch, bool commit);

    TraceWriter writer_;
    Counts counts_;
    std::unordered_map<Call, CallId, boost::hash<Call>> calls_;
    std::unordered_map<Window, WindowId, boost::hash<Window>> windows_;

    std::mutex mutex_;
    std::condition_variable has_work_;
    std::condition_variable has_room_;
    Batch batch_;
    std::vector<Block> spare_blocks_;
    bool is_writer_idle_ = false;
    bool is_closing_ = false;

    std::exception_ptr failure_;  ///< The writer thread's own, until it is joined.
    std::thread thread_;
};

}  // namespace traceglass
