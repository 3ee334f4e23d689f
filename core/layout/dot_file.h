// Writing a graph in Graphviz's DOT language.
#pragma once

#include <string>

#include "core/layout/graph.h"

namespace traceglass {

/// The nodes, captions and edges of `graph`, with a cluster for each open node. Only one thread may
/// ever call it.
std::string dot_text(const Graph& graph);

}  // namespace traceglass
