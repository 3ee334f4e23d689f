// The C++ stack as the frames of a trace, with the source of the user's functions.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include <boost/container/small_vector.hpp>

#include "core/engine/symbols.h"
#include "core/store/rows.h"
#include "core/trace/trace.h"

namespace traceglass::engine {

/// Return addresses, innermost first.
using Stack = boost::container::small_vector<void*, 64>;

/// The stack of the calling thread.
Stack capture_stack();

/// Turns stacks into frames, which share their outer frames. Of the library frames at the inner end
/// it keeps the one that the user called, and it keeps nothing outside `main`.
class Backtraces {
public:
    /// The innermost frame of `stack`. A stack that was seen before costs one look-up.
    FrameId intern(const Stack& stack);

    /// Every frame so far. A caller comes before its callees.
    const Table<FrameId, Frame>& frames() const { return frames_; }

    /// The lines of each function of the user's that is in a frame so far.
    const std::vector<SourceLine>& source() const { return source_; }

private:
    struct StackHash {
        std::size_t operator()(const Stack& stack) const;
    };

    FrameId intern(FrameId parent, const Location& location);
    void add_source(const Location& location);

    std::unordered_map<Stack, FrameId, StackHash> stacks_;
    std::map<std::tuple<FrameId, std::string, std::string, int>, FrameId> ids_;
    std::map<std::string, std::vector<std::string>> files_;
    std::set<std::pair<std::string, int>> functions_;
    Table<FrameId, Frame> frames_;
    std::vector<SourceLine> source_;
};

}  // namespace traceglass::engine
