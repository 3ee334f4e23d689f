#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "core/record/recorder.h"
#include "core/tensor/error.h"

namespace traceglass {

std::filesystem::path claim_trace_path(std::string_view title) {
    constexpr std::size_t kLongestStem = 64;
    std::string stem;
    std::ranges::copy_if(title.substr(0, kLongestStem), std::back_inserter(stem), [](char letter) {
        const char lower = static_cast<char>(letter | 0x20);
        return ('a' <= lower && lower <= 'z') || ('0' <= letter && letter <= '9') ||
               letter == '_' || letter == '.';
    });
    if (stem.empty()) {
        stem = "trace";
    }
    for (int number = 1;; ++number) {
        const std::filesystem::path path = std::filesystem::absolute(
            number == 1 ? stem + ".tgtrace" : fmt::format("{}-{}.tgtrace", stem, number));
        if (std::FILE* file = std::fopen(path.c_str(), "wx")) {
            std::fclose(file);
            return path;
        }
        if (errno != EEXIST) {
            throw Error("cannot write {}: {}", path.string(), std::strerror(errno));
        }
    }
}

}  // namespace traceglass
