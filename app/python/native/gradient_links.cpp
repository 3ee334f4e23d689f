#include "app/python/native/gradient_links.h"

#include <algorithm>

namespace traceglass {

GradientLinks::GradientLinks(nb::handle torch)
    : running_node_(torch.attr("_C").attr("_current_autograd_node")),
      next_number_(torch.attr("_C").attr("_autograd").attr("_get_sequence_nr")),
      latest_number_(nb::cast<std::int64_t>(next_number_()) - 1) {}

StepId GradientLinks::link(StepId step) {
    const auto number = nb::cast<std::int64_t>(next_number_()) - 1;
    if (number > latest_number_) {
        nodes_.push_back({number, step});
        latest_number_ = number;
    }
    const nb::object node = nodes_.empty() ? nb::none() : running_node_();
    if (node.is_none()) {
        return {};
    }
    // A node that accumulates into a leaf has the largest number there is, and no forward step.
    const auto running = nb::cast<std::uint64_t>(node.attr("_sequence_nr")());
    if (running > static_cast<std::uint64_t>(latest_number_)) {
        return {};
    }
    // A write through a view makes its nodes after its step.
    const auto after =
        std::ranges::upper_bound(nodes_, static_cast<std::int64_t>(running), {}, &Node::number);
    return after == nodes_.begin() || after[-1].step == step ? StepId() : after[-1].step;
}

}  // namespace traceglass
