// Folding a trace into the nodes and wires that are to be seen.
#pragma once

#include "core/layout/graph.h"

namespace traceglass {

/// Whether each group is open. One within a closed group keeps its state for when that opens.
using Openness = Table<GroupId, bool>;

/// Every wire leads to nodes later in the run. Nodes and wires have their text, but no place yet.
Graph fold(const Outline& outline, const Openness& open);

/// Opens every group around `member`.
void open_around(const Outline& outline, Member member, Openness& open);

/// What to show first: the way to the first finding and its cause, and then the largest groups,
/// as far as they fit on a screen.
Openness first_openness(const Outline& outline);

}  // namespace traceglass
