// Links the steps of a backward pass to the forward steps whose gradients they compute.
#pragma once

#include <cstdint>
#include <vector>

#include "app/python/native/python.h"
#include "core/trace/ids.h"

namespace traceglass {

/// Autograd numbers its nodes as it makes them, just before their operators are dispatched.
class GradientLinks {
public:
    explicit GradientLinks(nb::handle torch);

    /// Call for each step before it runs. Returns its forward step, if it has a recorded one.
    StepId link(StepId step);

private:
    struct Node {
        std::int64_t number;
        StepId step;
    };

    nb::object running_node_;
    nb::object next_number_;
    std::int64_t latest_number_;
    std::vector<Node> nodes_;  ///< In rising order.
};

}  // namespace traceglass
