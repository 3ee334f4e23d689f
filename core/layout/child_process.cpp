#include "core/layout/child_process.h"

#include <array>
#include <cerrno>
#include <csignal>
#include <string_view>
#include <system_error>

#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/tensor/error.h"

namespace traceglass {
namespace {

constexpr int kPollMilliseconds = 25;

}  // namespace

// A socket and not a pipe, because it can be written to a dead process without a SIGPIPE.
ChildProcess::ChildProcess(const std::filesystem::path& program) : name_(program.filename()) {
    std::array<int, 2> ends{};
    int failure = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0 ? 0 : errno;
    if (failure == 0) {
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
        const std::array<char*, 2> arguments{name_.data(), nullptr};
        failure = posix_spawn(&pid_, program.c_str(), &actions, nullptr, arguments.data(), environ);
        posix_spawn_file_actions_destroy(&actions);
        close(ends[1]);
        if (failure == 0) {
            socket_ = ends[0];
            return;
        }
        close(ends[0]);
    }
    throw Error("cannot run {}: {}", program.string(), std::generic_category().message(failure));
}

ChildProcess::~ChildProcess() {
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
    close(socket_);
}

std::string ChildProcess::ask(std::string line, std::chrono::milliseconds patience,
                              const std::stop_token& stop) {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    line += '\n';
    std::string_view unsent = line;
    std::string answer;
    while (!answer.ends_with('\n')) {
        pollfd watch{socket_, static_cast<short>(unsent.empty() ? POLLIN : POLLOUT), 0};
        const bool ready = poll(&watch, 1, kPollMilliseconds) > 0;
        if (std::chrono::steady_clock::now() > deadline || (!ready && stop.stop_requested())) {
            throw Error("{} took too long", name_);
        }
        if (!ready) {
            continue;
        }
        std::array<char, 4096> buffer{};
        const ssize_t count = unsent.empty() ? recv(socket_, buffer.data(), buffer.size(), 0)
                                             : send(socket_, unsent.data(), unsent.size(),
                                                    MSG_NOSIGNAL | MSG_DONTWAIT);
        if (count <= 0) {
            throw Error("{} ended without an answer", name_);
        }
        if (unsent.empty()) {
            answer.append(buffer.data(), count);
        } else {
            unsent.remove_prefix(count);
        }
    }
    return answer;
}

}  // namespace traceglass
