#include "core/engine/extraction.h"

#include <algorithm>
#include <utility>

namespace traceglass::engine {
namespace {

thread_local Extraction* innermost = nullptr;

}  // namespace

Extraction::Extraction() : outer_(std::exchange(innermost, this)) {}

Extraction::~Extraction() {
    innermost = outer_;
    pending_.roll_back(mark_);
}

Extraction* Extraction::current() {
    return innermost;
}

Tensor Extraction::add_placeholder(const Window& window) {
    Tensor placeholder = pending_.add_placeholder(window);
    placeholders_.push_back(pending_.value_of(placeholder));
    return placeholder;
}

std::vector<Tensor> Extraction::append(const Call& call, std::span<const Tensor> operands,
                                       std::span<const Window> windows) {
    auto [step, results] = pending_.append(call, operands, windows, &mark_);
    frames_[step] = backtraces_.intern(capture_stack());
    return std::move(results);
}

void Extraction::enter_scope(const std::string& path, const std::string& type) {
    scope_ = scopes_.add({scope_, path, type, pending_.next_step()});
}

void Extraction::leave_scope() {
    if (scope_) {
        scopes_[scope_].end = pending_.next_step();
        scope_ = scopes_[scope_].parent;
    }
}

Program Extraction::finish(std::span<const Tensor> outputs, std::span<const std::string> names) {
    auto [slice, constants] = pending_.extract(placeholders_, outputs);
    annotate(slice.builder.trace(), slice.sources);
    Trace trace = bound_in_order(std::move(slice));
    for (std::size_t position = 0; position < names.size(); ++position) {
        if (!names[position].empty()) {
            trace.bindings[position].name = names[position];
        }
    }
    return {std::move(trace), std::move(constants), backtraces_.source()};
}

void Extraction::annotate(Trace& trace, std::span<const StepId> sources) const {
    const auto copy_of = [&](StepId source) {
        return StepId(std::ranges::lower_bound(sources, source) - sources.begin());
    };
    for (Scope scope : scopes_) {
        scope.begin = copy_of(scope.begin);
        scope.end = std::max(scope.begin, copy_of(scope.end));
        const ScopeId id = trace.scopes.add(scope);
        for (StepId step = scope.begin; step < scope.end; ++step.index) {
            trace.steps[step].scope = id;
        }
    }
    trace.frames = backtraces_.frames();
    for (StepId step(0); trace.steps.contains(step); ++step.index) {
        if (const auto frame = frames_.find(sources[step.index]); frame != frames_.end()) {
            trace.steps[step].frame = frame->second;
        }
    }
}

}  // namespace traceglass::engine
