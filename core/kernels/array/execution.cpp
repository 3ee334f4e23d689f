#include "core/kernels/array/execution.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <mutex>
#include <thread>

#include <sched.h>

#include "core/kernels/kernels.h"
#include "core/tensor/error.h"

namespace traceglass::kernels {
namespace {

// A range of less work than this costs more to hand over than to do.
constexpr double kRangeCost = 32768;
constexpr Index kRangesPerThread = 4;
// Steps follow each other closely, and waking a sleeping thread takes longer than many of them.
constexpr std::chrono::microseconds kPatience{300};

thread_local bool inferring = false;
thread_local bool in_parallel_loop = false;

int usable_cores() {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

// Runs one loop at a time. The caller works too, and waits only for ranges that a worker has taken,
// so a loop also ends in a forked child, which has no workers.
class Pool {
public:
    // Never destroyed, because its workers outlive `main`.
    static Pool& instance() {
        static Pool& pool = *new Pool;
        return pool;
    }

    int threads() const { return threads_; }
    void set_threads(int count) { threads_ = count; }

    /// Returns false, having done nothing, if another thread's loop is running.
    bool run(int ranges, FunctionRef<void(Index)> body) {
        const std::unique_lock lock(busy_, std::try_to_lock);
        if (!lock) {
            return false;
        }
        while (workers_ + 1 < threads_) {
            std::thread(&Pool::serve, this, ++workers_).detach();
        }
        body_ = &body;
        unfinished_ = ranges;
        untaken_ = ranges;
        ++generation_;
        generation_.notify_all();
        work();
        while (unfinished_ > 0) {
            std::this_thread::yield();
        }
        if (failed_.exchange(false)) {
            std::rethrow_exception(failure_);
        }
        return true;
    }

private:
    void work() {
        in_parallel_loop = true;
        for (int left = untaken_; left > 0; left = untaken_) {
            if (!untaken_.compare_exchange_weak(left, left - 1)) {
                continue;
            }
            try {
                (*body_)(left - 1);
            } catch (...) {
                if (!failed_.exchange(true)) {
                    failure_ = std::current_exception();
                }
            }
            --unfinished_;
        }
        in_parallel_loop = false;
    }

    [[noreturn]] void serve(int number) {
        while (true) {
            const int seen = generation_;
            if (number < threads_) {
                work();
                const auto until = std::chrono::steady_clock::now() + kPatience;
                while (generation_ == seen && std::chrono::steady_clock::now() < until) {
                    std::this_thread::yield();
                }
            }
            generation_.wait(seen);
        }
    }

    std::mutex busy_;
    int workers_ = 0;
    std::atomic<int> threads_ = usable_cores();
    std::atomic<int> generation_ = 0;
    std::atomic<int> untaken_ = 0;
    std::atomic<int> unfinished_ = 0;
    std::atomic<bool> failed_ = false;
    std::exception_ptr failure_;
    const FunctionRef<void(Index)>* body_ = nullptr;
};

}  // namespace

Inference::Inference() {
    inferring = true;
}

Inference::~Inference() {
    inferring = false;
}

bool computing() {
    return !inferring;
}

void require_elements() {
    if (inferring) {
        throw Error("its result depends on the elements of its operands, which are not known yet");
    }
}

Index thread_count() {
    return in_parallel_loop ? 1 : Pool::instance().threads();
}

void set_threads(int count) {
    constexpr int kMostThreads = 1024;
    if (count < 1 || count > kMostThreads) {
        throw Error("the number of threads must be from 1 to {}, not {}", kMostThreads, count);
    }
    Pool::instance().set_threads(count);
}

void parallel_ranges(Index count, Index cost, FunctionRef<void(Index, Index)> body) {
    if (inferring || count <= 0) {
        return;
    }
    const double worthwhile = static_cast<double>(count) * static_cast<double>(cost) / kRangeCost;
    if (worthwhile >= 2 && count > 1 && thread_count() > 1) {
        const Index most = std::min(count, thread_count() * kRangesPerThread);
        const Index length =
            ceil_div(count, static_cast<Index>(std::min<double>(most, worthwhile)));
        const Index ranges = ceil_div(count, length);
        const auto run_range = [&](Index from_end) {
            const Index begin = (ranges - 1 - from_end) * length;
            body(begin, std::min(begin + length, count));
        };
        if (Pool::instance().run(static_cast<int>(ranges), run_range)) {
            return;
        }
    }
    body(0, count);
}

void parallel_for(Index count, Index cost, FunctionRef<void(Index)> body) {
    parallel_ranges(count, cost, [&](Index begin, Index end) {
        for (Index item = begin; item < end; ++item) {
            body(item);
        }
    });
}

}  // namespace traceglass::kernels
