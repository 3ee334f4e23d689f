// Placing cells with Graphviz in a child process, and without it when that fails.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <stop_token>
#include <string>
#include <unordered_map>

#include "core/layout/child_process.h"
#include "core/layout/layers.h"

namespace traceglass {

/// traceglass-layout, beside the running executable.
std::filesystem::path layout_program();

/// It remembers its answers, so like blocks are placed once. One thread at a time may use it.
class Placer {
public:
    struct Answer {
        Placement placement;  ///< No cells overlap.
        std::string trouble;  ///< If Graphviz failed, how.
    };

    explicit Placer(std::filesystem::path program = layout_program(),
                    std::chrono::milliseconds deadline = std::chrono::seconds(2));

    /// Always answers. The plain layout serves if the problem is too large for Graphviz, if that
    /// fails or has failed twice in a row, and once `stop` is requested.
    Answer place(const Layers& layers, const std::stop_token& stop = {});

private:
    Placement ask_graphviz(const std::string& request, std::size_t cells,
                           const std::stop_token& stop);

    std::filesystem::path program_;
    std::chrono::milliseconds deadline_;
    std::optional<ChildProcess> child_;
    int failures_ = 0;  ///< Since the last success.
    std::string trouble_;
    std::unordered_map<std::string, Answer> answers_;
};

}  // namespace traceglass
