// The words of a graph: in its boxes, on its wires, and the longer ones for tooltips.
#pragma once

#include <string>
#include <vector>

#include "core/layout/graph.h"

namespace traceglass {

/// Fills in each node's caption and each wire's label. None holds a control character.
void add_captions(const Outline& outline, Graph& graph);

/// A heading, then further lines, all plain text.
std::vector<std::string> describe(const Outline& outline, const Node& node);
std::vector<std::string> describe(const Outline& outline, const Wire& wire);

/// The name of the input, parameter or buffer that `value` is, or else its id: `%12`.
std::string value_name(const Outline& outline, ValueId value);

/// `model.py:41`; empty if the step has no line.
std::string step_location(const Trace& trace, StepId step);

/// The parts that are not empty, with a dot between them.
std::string dotted(std::vector<std::string> parts);

}  // namespace traceglass
