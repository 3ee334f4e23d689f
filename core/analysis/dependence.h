// What each value is computed from: one forward sweep, with an interval map per storage.
//
// It is exact through views, copies and overwrites. Any other step makes all that it writes depend
// on all that it reads, so a value that is said not to depend on the inputs cannot.
#pragma once

#include <unordered_set>

#include "core/analysis/sources.h"
#include "core/store/trace_file.h"

namespace traceglass {

struct Dependence {
    SourceSets sets;
    Table<ValueId, Sources> sources;
    /// The steps that replaced data that depended on the inputs with data that does not.
    Table<StepId, bool> wipes;
    /// The indexed or masked writes whose footprint was taken from their indices.
    std::unordered_set<StepId> placed;

    bool on_input(ValueId value) const { return sets.has_input(sources[value]); }
};

Dependence trace_dependence(const TraceFile& file);

}  // namespace traceglass
