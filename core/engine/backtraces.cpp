#include "core/engine/backtraces.h"

#include <algorithm>
#include <fstream>

#define UNW_LOCAL_ONLY
#include <boost/container_hash/hash.hpp>
#include <libunwind.h>

#include "core/engine/function_text.h"

namespace traceglass::engine {
namespace {

std::vector<std::string> read_lines(const std::string& file) {
    std::vector<std::string> lines;
    if (!is_newer_than_program(file)) {
        std::ifstream stream(file);
        for (std::string line; std::getline(stream, line);) {
            line.resize(line.size() - (line.ends_with('\r') ? 1 : 0));
            lines.push_back(line);
        }
    }
    return lines;
}

}  // namespace

Stack capture_stack() {
    Stack stack;
    for (std::size_t room = Stack::static_capacity;; room *= 2) {
        stack.resize(room, boost::container::default_init);
        stack.resize(unw_backtrace(stack.data(), static_cast<int>(room)));
        if (stack.size() < room) {
            return stack;
        }
    }
}

std::size_t Backtraces::StackHash::operator()(const Stack& stack) const {
    return boost::hash_range(stack.begin(), stack.end());
}

FrameId Backtraces::intern(const Stack& stack) {
    if (const auto known = stacks_.find(stack); known != stacks_.end()) {
        return known->second;
    }
    std::vector<const Location*> locations;
    for (const void* address : stack) {
        for (const Location& location : locate(address)) {
            locations.push_back(&location);
        }
        if (locations.back()->function == "main") {
            break;
        }
    }
    auto innermost = std::ranges::find(locations, false, &Location::library);
    if (innermost == locations.end()) {
        innermost = locations.begin();
    } else if (innermost != locations.begin()) {
        --innermost;
    }
    FrameId frame;
    for (auto location = locations.end(); location != innermost;) {
        frame = intern(frame, **--location);
    }
    return stacks_[stack] = frame;
}

FrameId Backtraces::intern(FrameId parent, const Location& location) {
    FrameId& id = ids_[{parent, location.function, location.file, location.line}];
    if (!id) {
        id = frames_.add(
            {parent, location.function, location.file, location.line, location.library});
        if (!location.library) {
            add_source(location);
        }
    }
    return id;
}

void Backtraces::add_source(const Location& location) {
    const bool start_is_known =
        0 < location.function_line && location.function_line <= location.line;
    const int first = start_is_known ? location.function_line : location.line;
    if (first < 1 || !functions_.emplace(location.file, first).second) {
        return;
    }
    auto [file, is_new] = files_.try_emplace(location.file);
    if (is_new) {
        file->second = read_lines(location.file);
    }
    const std::vector<std::string>& lines = file->second;
    const int last = start_is_known ? function_end(lines, first, location.line) : first;
    for (int line = first; line <= last && line <= std::ssize(lines); ++line) {
        source_.push_back({location.file, line, lines[line - 1]});
    }
}

}  // namespace traceglass::engine
