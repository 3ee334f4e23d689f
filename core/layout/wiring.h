// Turning the uses of values into wires, and into stubs where wires would be a tangle.
#pragma once

#include <vector>

#include "core/layout/graph.h"

namespace traceglass {

/// One node uses a value that another makes.
struct Use {
    NodeId from;
    ValueId value;
    WireKind kind = WireKind::Data;
    NodeId to;
    StepId step;  ///< The step that uses it; one past the last for an output.

    auto operator<=>(const Use&) const = default;
};

/// Adds a stub to `graph` at `beside`, and returns it.
NodeId add_stub(Graph& graph, NodeKind kind, NodeId beside, std::vector<ValueId> values);

/// Adds the wires and stubs that show `uses`.
void add_wires(Graph& graph, std::vector<Use> uses);

}  // namespace traceglass
