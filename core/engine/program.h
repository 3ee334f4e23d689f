// A trace that can be run: its steps, and the contents of its constants.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/rewrite/slice.h"
#include "core/store/rows.h"
#include "core/tensor/tensor.h"
#include "core/trace/trace.h"

namespace traceglass::engine {

/// Roughly what a step costs in memory, to weigh steps against the contents that they keep alive.
inline constexpr std::int64_t kBytesPerStep = 512;

/// The results of the constant steps of `trace`, in order.
std::vector<ValueId> constants_of(const Trace& trace);

/// Immutable, so any number of threads may run it.
class Program {
public:
    /// Each captured version of `trace` must be an input. `constants` has a storage for each
    /// constant step, in order, that nothing will write.
    Program(Trace trace, std::vector<std::shared_ptr<Storage>> constants,
            std::vector<SourceLine> source = {});

    const Trace& trace() const { return trace_; }
    const std::vector<ValueId>& inputs() const { return inputs_; }
    const std::vector<ValueId>& outputs() const { return outputs_; }
    const std::vector<std::shared_ptr<Storage>>& constants() const { return constants_; }
    const std::vector<ValueId>& constant_values() const { return constant_values_; }
    const std::vector<SourceLine>& source() const { return source_; }

    /// Dispatches its steps, so they are recorded or deferred if the thread's are. Each argument
    /// has the dtype and sizes of its input, and is left unchanged.
    std::vector<Tensor> run(std::span<const Tensor> arguments) const;

private:
    /// What one run holds.
    struct State {
        Table<VersionId, std::shared_ptr<Storage>> storages;
        /// A recording tells equal views apart by their handles, so each value keeps its own.
        Table<ValueId, Tensor> handles;
    };

    Tensor tensor_of(ValueId value, const State& state) const;
    void keep(ValueId value, const Tensor& tensor, State& state) const;
    void run_step(StepId step, State& state) const;

    Trace trace_;
    std::vector<std::shared_ptr<Storage>> constants_;
    std::vector<SourceLine> source_;
    std::vector<ValueId> constant_values_;
    std::vector<ValueId> inputs_;
    std::vector<ValueId> outputs_;
    Table<VersionId, StepId> last_use_;  ///< For an output, one past the last step.
    Table<ValueId, StepId> last_read_;
    Table<VersionId, bool> is_written_;
};

/// The trace of `slice`, with its inputs and outputs named by their places: `args[0]`, `out[1]`.
Trace bound_in_order(Slice slice);

}  // namespace traceglass::engine
