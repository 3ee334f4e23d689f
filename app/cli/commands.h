// What each command does. Each prints to standard output, and throws if it cannot do its job.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace traceglass::cli {

enum class Status : std::uint8_t { NothingFound = 0, Found = 1, Failed = 2 };

/// The arguments of all commands; each reads its own.
struct Arguments {
    std::filesystem::path file;
    std::vector<std::filesystem::path> files;  ///< For `check`, which takes many.
    std::vector<std::string> ignored;
    bool json = false;
    bool out_of_place = false;
    std::string ref;
    std::filesystem::path output;
    std::vector<std::string> settings;  ///< Each `REF=FILE`.
    int threads = 0;                    ///< 0 leaves the default.
};

Status check(const Arguments& arguments);
Status info(const Arguments& arguments);
Status dump(const Arguments& arguments);
Status tensor(const Arguments& arguments);
Status replay(const Arguments& arguments);

/// Replaces this process with the window.
Status view(const Arguments& arguments);

}  // namespace traceglass::cli
