// The checks that turn a trace into findings. Each appends to `findings`.
#pragma once

#include <vector>

#include "core/analysis/finding.h"
#include "core/analysis/subject.h"

namespace traceglass {

/// An error for each of `outputs` that does not depend on an input.
void find_dead_outputs(const Subject& subject, const std::vector<Output>& outputs,
                       std::vector<Finding>& findings);

/// A warning for each input that reaches no output, escape or branch.
void find_unused_inputs(const Subject& subject, std::vector<Finding>& findings);

/// An error for the exception that ended the run, if one did.
void find_exception(const Subject& subject, std::vector<Finding>& findings);

/// A warning for each line that lets input-dependent data escape, or branches on it.
void find_escapes(const Subject& subject, std::vector<Finding>& findings);

/// A warning for each line that writes an input, a parameter, a buffer or a captured tensor.
void find_mutations(const Subject& subject, std::vector<Finding>& findings);

/// An error for each line whose unwritten memory, NaN or Inf reaches an output.
void find_bad_numbers(const Subject& subject, std::vector<Finding>& findings);

/// Notes on active dropout, writes through views and the trace's caveats.
void find_advice(const Subject& subject, std::vector<Finding>& findings);

}  // namespace traceglass
