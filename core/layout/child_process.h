// A running program that answers lines with lines.
#pragma once

#include <chrono>
#include <filesystem>
#include <stop_token>
#include <string>

#include <sys/types.h>

namespace traceglass {

class ChildProcess {
public:
    /// Starts `program`, or throws.
    explicit ChildProcess(const std::filesystem::path& program);

    /// Kills it.
    ~ChildProcess();

    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;

    /// Sends `line` and returns the line that comes back. Throws if the program ends, takes longer
    /// than `patience`, or keeps it waiting after `stop`; the process is then of no further use.
    std::string ask(std::string line, std::chrono::milliseconds patience,
                    const std::stop_token& stop);

private:
    std::string name_;
    pid_t pid_ = 0;
    int socket_ = -1;
};

}  // namespace traceglass
