#include "views/stepping/moves.h"

#include <algorithm>

namespace traceglass {
namespace {

/// The outermost scope around `step` that does not hold `other`; null if there is none.
const Scope* scopeWithout(const Trace& trace, StepId step, StepId other) {
    const Scope* outermost = nullptr;
    for (ScopeId id = trace.steps[step].scope; id; id = trace.scopes[id].parent) {
        const Scope& scope = trace.scopes[id];
        if (scope.begin <= other && other < scope.end) {
            break;
        }
        outermost = &scope;
    }
    return outermost;
}

}  // namespace

StepId destination(const Trace& trace, StepId from, Move move) {
    if (trace.steps.empty()) {
        return from;
    }
    const StepId last(trace.steps.size() - 1);
    const StepId next = std::min(StepId(from.index + 1), last);
    switch (move) {
    case Move::Start:
        return StepId(0);
    case Move::BackOver: {
        // A scope that begins the trace has no step before it to go back to.
        StepId first = from;
        for (ScopeId id = trace.steps[from].scope; id; id = trace.scopes[id].parent) {
            const Scope& scope = trace.scopes[id];
            if (scope.end.index == from.index + 1 && scope.begin.index > 0) {
                first = scope.begin;
            }
        }
        return StepId(std::max(first.index - 1, 0));
    }
    case Move::Back:
        return StepId(std::max(from.index - 1, 0));
    case Move::Forward:
        return next;
    case Move::Over: {
        const Scope* entered = scopeWithout(trace, next, from);
        return entered ? StepId(entered->end.index - 1) : next;
    }
    case Move::Out:
        for (ScopeId id = trace.steps[from].scope; id; id = trace.scopes[id].parent) {
            if (trace.scopes[id].end > next) {
                return StepId(trace.scopes[id].end.index - 1);
            }
        }
        break;
    case Move::End:
        break;
    }
    return last;
}

}  // namespace traceglass
