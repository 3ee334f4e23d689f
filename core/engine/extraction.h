// One run of a function on placeholders, with the scopes and backtraces of its steps.
#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/engine/backtraces.h"
#include "core/engine/dispatch.h"
#include "core/engine/pending_trace.h"
#include "core/engine/program.h"

namespace traceglass::engine {

/// While it lives, its thread defers every step. Afterwards, the tensors that the function captured
/// have the contents that they had before. Extractions may nest.
class Extraction {
public:
    Extraction();
    Extraction(const Extraction&) = delete;
    Extraction& operator=(const Extraction&) = delete;
    ~Extraction();

    /// The innermost one of the calling thread, or null.
    static Extraction* current();

    Tensor add_placeholder(const Window& window);

    /// As `PendingTrace::append`.
    std::vector<Tensor> append(const Call& call, std::span<const Tensor> operands,
                               std::span<const Window> windows);

    void enter_scope(const std::string& path, const std::string& type);
    void leave_scope();

    /// The ancestors of `outputs`. `names` has a name for each input, then for each output; an
    /// empty one leaves the default.
    Program finish(std::span<const Tensor> outputs, std::span<const std::string> names);

private:
    void annotate(Trace& trace, std::span<const StepId> sources) const;

    PendingTrace& pending_ = PendingTrace::instance();
    PendingTrace::Mark mark_ = pending_.mark();
    ModeChange mode_{Mode::Extracting};
    Extraction* outer_;
    std::vector<ValueId> placeholders_;
    Backtraces backtraces_;
    std::unordered_map<StepId, FrameId> frames_;  ///< By the steps of the pending trace.
    Table<ScopeId, Scope> scopes_;                ///< Over the steps of the pending trace.
    ScopeId scope_;
};

}  // namespace traceglass::engine
