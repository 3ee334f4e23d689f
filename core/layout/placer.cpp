#include "core/layout/placer.h"

#include <algorithm>
#include <iterator>
#include <sstream>
#include <utility>

#include "core/tensor/error.h"

namespace traceglass {
namespace {

constexpr int kMaxFailures = 2;
constexpr int kMaxBoxes = 200;
constexpr int kMaxCells = 1000;
constexpr int kMaxWidth = 60'000;  ///< Dot keeps the widths of ports in 16 bits.

bool suits_graphviz(const Layers& layers) {
    const auto is_box = [](const Layers::Cell& cell) { return cell.width > 0; };
    const auto is_wide = [](const Layers::Cell& cell) { return cell.width > kMaxWidth; };
    return std::ssize(layers.cells) <= kMaxCells &&
           std::ranges::count_if(layers.cells, is_box) <= kMaxBoxes &&
           std::ranges::none_of(layers.cells, is_wide);
}

}  // namespace

std::filesystem::path layout_program() {
    return std::filesystem::read_symlink("/proc/self/exe").replace_filename("traceglass-layout");
}

Placer::Placer(std::filesystem::path program, std::chrono::milliseconds deadline)
    : program_(std::move(program)), deadline_(deadline) {}

Placer::Answer Placer::place(const Layers& layers, const std::stop_token& stop) {
    std::string request = layers_text(layers);
    if (const auto known = answers_.find(request); known != answers_.end()) {
        return known->second;
    }
    Answer answer;
    if (suits_graphviz(layers)) {
        answer.placement = ask_graphviz(request, layers.cells.size(), stop);
        answer.trouble = trouble_;
    }
    if (answer.placement.empty()) {
        answer.placement = place_plainly(layers);
    }
    separate(layers, answer.placement);
    if (!stop.stop_requested()) {
        answers_.emplace(std::move(request), answer);
    }
    return answer;
}

Placement Placer::ask_graphviz(const std::string& request, std::size_t cells,
                               const std::stop_token& stop) {
    if (failures_ >= kMaxFailures) {
        return {};
    }
    try {
        if (!child_) {
            child_.emplace(program_);
        }
        std::istringstream line(child_->ask(request, deadline_, stop));
        Placement placement(std::istream_iterator<int>(line), {});
        if (placement.size() != cells) {
            throw Error("{} gave an answer that cannot be read", program_.filename().string());
        }
        failures_ = 0;
        trouble_.clear();
        return placement;
    } catch (const Error& error) {
        child_.reset();
        failures_ += stop.stop_requested() ? 0 : 1;
        trouble_ = error.what();
        return {};
    }
}

}  // namespace traceglass
