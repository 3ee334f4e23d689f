// Saving a graph as a picture or as DOT.
#pragma once

#include "core/layout/graph.h"

class QString;

namespace traceglass {

/// The suffix of `path` chooses among SVG, PNG, PDF and DOT. Throws, and then leaves a file that
/// was at `path` as it was.
void exportGraph(const Graph& graph, const QString& path);

}  // namespace traceglass
