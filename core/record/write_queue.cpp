#include "core/record/write_queue.h"

#include <chrono>
#include <iterator>
#include <utility>

namespace traceglass {
namespace {

using Clock = std::chrono::steady_clock;

/// How much of a run a kill may lose, beyond what the writer is behind.
constexpr auto kCommitInterval = std::chrono::milliseconds(100);
/// The log can be reused only after a commit, and a short one is faster.
constexpr std::int64_t kBytesPerCommit = 2 * kPieceSize;
/// The writer holds as much again.
constexpr std::int64_t kFullBatch = 16 * kPieceSize;
/// Beyond this an intern table starts afresh. Repeated rows cost only space.
constexpr std::size_t kMostInterned = 100'000;

template <typename Row, typename Key, typename Map>
Key intern(Row&& row, Map& known, Table<Key, std::decay_t<Row>>& rows, std::int64_t& count) {
    if (const auto found = known.find(row); found != known.end()) {
        return found->second;
    }
    if (known.size() == kMostInterned) {
        known.clear();
    }
    rows.add(row);
    return known.emplace(std::forward<Row>(row), Key(count++)).first->second;
}

}  // namespace

std::int64_t WriteQueue::Batch::weight() const {
    constexpr std::int64_t kPerRow = 256;
    return std::ssize(blocks) * kPieceSize +
           kPerRow * (rows.steps.size() + rows.values.size() + rows.scopes.size());
}

bool WriteQueue::Batch::is_worth_waking() const {
    return blocks.size() > 1 || rows.steps.size() >= 256 || weight() >= kFullBatch;
}

WriteQueue::WriteQueue(const std::filesystem::path& path, const Run& run)
    : writer_(path, run), thread_([this] { write_until_closed(); }) {}

WriteQueue::~WriteQueue() {
    if (!thread_.joinable()) {
        return;
    }
    try {
        finish(Ending::Unfinished, {});
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
        // The file already says that it is unfinished.
    }
}

void WriteQueue::lock() {
    mutex_.lock();
    wait_for_room();
}

void WriteQueue::unlock() {
    const bool wake = is_writer_idle_ && batch_.is_worth_waking();
    is_writer_idle_ = is_writer_idle_ && !wake;
    mutex_.unlock();
    if (wake) {
        has_work_.notify_one();
    }
}

void WriteQueue::wait_for_room() {
    if (batch_.weight() >= kFullBatch) {
        std::unique_lock held(mutex_, std::adopt_lock);
        has_work_.notify_one();
        has_room_.wait(held, [&] { return batch_.weight() < kFullBatch; });
        held.release();
    }
}

StepId WriteQueue::add_step(Call call, ScopeId scope, FrameId frame,
                            std::span<const ValueId> operands, std::span<const ValueId> results,
                            StepId forward) {
    const CallId id = intern(std::move(call), calls_, batch_.rows.calls, counts_.calls);
    const StepId row = batch_.rows.add_step(id, scope, frame, operands, results);
    batch_.rows.steps[row].forward = forward;
    return StepId(counts_.steps++);
}

WindowId WriteQueue::add_window(const Window& window) {
    return intern(window, windows_, batch_.rows.windows, counts_.windows);
}

ValueId WriteQueue::add_value(const Value& value) {
    batch_.rows.values.add(value);
    return ValueId(counts_.values++);
}

VersionId WriteQueue::add_version(const Version& version) {
    batch_.rows.versions.add(version);
    return VersionId(counts_.versions++);
}

ScopeId WriteQueue::add_scope(Scope scope) {
    batch_.rows.scopes.add(std::move(scope));
    return ScopeId(counts_.scopes++);
}

FrameId WriteQueue::add_frame(Frame frame) {
    batch_.rows.frames.add(std::move(frame));
    return FrameId(counts_.frames++);
}

void WriteQueue::add_binding(Binding binding) {
    batch_.rows.bindings.push_back(std::move(binding));
}

void WriteQueue::add_caveat(std::string text) {
    batch_.rows.caveats.push_back(std::move(text));
}

void WriteQueue::add_source(SourceLine line) {
    batch_.source.push_back(std::move(line));
}

void WriteQueue::add_summary(const Summary& summary) {
    batch_.summaries.push_back(summary);
}

std::byte* WriteQueue::add_piece(VersionId version, WindowId window, std::int64_t start,
                                 std::int64_t size) {
    if (size > batch_.free_in_block) {
        // Lets the writer start on a large tensor while the rest of it is copied.
        unlock();
        lock();
        if (spare_blocks_.empty()) {
            spare_blocks_.push_back(std::make_unique_for_overwrite<std::byte[]>(kPieceSize));
        }
        batch_.blocks.push_back(std::move(spare_blocks_.back()));
        spare_blocks_.pop_back();
        batch_.free_in_block = kPieceSize;
    }
    std::byte* bytes = batch_.blocks.back().get() + (kPieceSize - batch_.free_in_block);
    batch_.free_in_block -= size;
    batch_.pieces.push_back({version, window, start, {bytes, static_cast<std::size_t>(size)}});
    return bytes;
}

void WriteQueue::write_until_closed() {
    auto deadline = Clock::now() + kCommitInterval;
    std::int64_t uncommitted = 0;
    std::unique_lock held(mutex_);
    for (bool is_last = false; !is_last;) {
        is_writer_idle_ = true;
        has_work_.wait_until(held, deadline,
                             [&] { return is_closing_ || batch_.is_worth_waking(); });
        is_writer_idle_ = false;
        is_last = is_closing_;
        Batch batch = std::exchange(batch_, {});
        held.unlock();
        has_room_.notify_one();

        uncommitted += batch.weight();
        const bool commit = uncommitted >= kBytesPerCommit || Clock::now() >= deadline;
        write(batch, commit);
        if (commit) {
            deadline = Clock::now() + kCommitInterval;
            uncommitted = 0;
        }
        std::vector<Block> blocks = std::move(batch.blocks);
        batch = {};

        held.lock();
        std::ranges::move(blocks, std::back_inserter(spare_blocks_));
    }
}

void WriteQueue::write(const Batch& batch, bool commit) {
    if (failure_) {
        return;
    }
    try {
        writer_.append(batch.rows);
        writer_.append(batch.source);
        writer_.append(batch.summaries);
        writer_.append(batch.pieces);
        if (commit) {
            writer_.commit();
        }
    } catch (const std::exception&) {
        failure_ = std::current_exception();
    }
}

void WriteQueue::finish(Ending ending, StepId failure) {
    {
        const std::lock_guard held(mutex_);
        is_closing_ = true;
    }
    has_work_.notify_one();
    thread_.join();
    spare_blocks_.clear();
    if (failure_) {
        std::rethrow_exception(failure_);
    }
    writer_.finish(ending, failure);
}

}  // namespace traceglass
