#include "core/layout/dataflow.h"

#include <algorithm>

namespace traceglass {

std::vector<StepId> steps_of(const Finding& finding) {
    const Cause cause = finding.cause.value_or(Cause());
    std::vector<StepId> steps{finding.step, cause.step, cause.entry};
    std::erase(steps, StepId());
    return steps;
}

Dataflow::Dataflow(const Trace& trace, const Analysis& analysis)
    : trace_(trace),
      analysis_(analysis),
      first_users_(trace.values.size()),
      drawn_as_(trace.steps.size()),
      passing_(trace.steps.size() + 1, 0) {
    for (const Role role : {Role::Input, Role::Parameter, Role::Buffer}) {
        for (int i = 0; i < std::ssize(trace.bindings); ++i) {
            if (const Binding& binding = trace.bindings[i]; binding.role == role) {
                value_bindings_.emplace(binding.value, i);
                version_bindings_.emplace(trace.values[binding.value].version, i);
            }
        }
    }
    find_users();
    merge_steps();
}

Feed Dataflow::of(ValueId value, StepId user) const {
    StepId producer = trace_.producer(value);
    if (producer && drawn_as_[producer] != producer) {
        const auto view = viewed_.find(value);
        value = view == viewed_.end() ? value : view->second;
        producer = trace_.producer(value);
    }
    if (const int named = binding(value); named >= 0) {
        const Binding& row = trace_.bindings[named];
        if (row.role == Role::Input && (!producer || row.before <= user)) {
            return {.value = value, .input = named};
        }
    }
    if (producer && drawn_as_[producer] == producer) {
        return {.value = value, .step = producer};
    }
    return {.value = value, .held = value};
}

int Dataflow::binding(ValueId value) const {
    if (const auto exact = value_bindings_.find(value); exact != value_bindings_.end()) {
        return exact->second;
    }
    if (trace_.producer(value)) {
        return -1;
    }
    const auto shared = version_bindings_.find(trace_.values[value].version);
    return shared == version_bindings_.end() ? -1 : shared->second;
}

bool Dataflow::reads_input(StepId step) const {
    return std::ranges::any_of(trace_.operands(step), [&](ValueId value) {
        return analysis_.depends[value] == Depends::Input;
    });
}

void Dataflow::find_users() {
    for (StepId step(trace_.steps.size() - 1); step; --step.index) {
        for (const ValueId value : trace_.operands(step)) {
            const StepId producer = trace_.producer(value);
            if (!first_users_[value] && producer && producer < step) {
                ++passing_[StepId(producer.index + 1)];
                --passing_[StepId(step.index + 1)];
            }
            first_users_[value] = step;
        }
    }
    for (StepId step(1); passing_.contains(step); ++step.index) {
        passing_[step] += passing_[StepId(step.index - 1)];
    }
}

void Dataflow::merge_steps() {
    // A step that the user is sent to keeps its box.
    Table<StepId, bool> kept(trace_.steps.size() + 1, false);
    const auto keep = [&](StepId step) { kept[step ? step : StepId(trace_.steps.size())] = true; };
    for (const Finding& finding : analysis_.findings) {
        std::ranges::for_each(steps_of(finding), keep);
    }
    for (const Output& output : analysis_.outputs) {
        keep(trace_.producer(output.value));
    }

    for (StepId step(0); trace_.steps.contains(step); ++step.index) {
        drawn_as_[step] = step;
        const auto operands = trace_.operands(step);
        const auto results = trace_.results(step);
        if (kept[step] || results.empty() || operands.size() > 1) {
            continue;
        }
        const auto used = std::ranges::find_if(
            results, [&](ValueId value) { return first_users_[value] > step; });
        const StepId next(step.index + 1);
        if (operands.empty()) {
            if (used == results.end() && trace_.call(step).traits.uninitialized &&
                trace_.steps.contains(next) &&
                trace_.steps[next].scope == trace_.steps[step].scope) {
                drawn_as_[step] = next;
            }
        } else if (trace_.is_view(step)) {
            merge_view(step, used == results.end() ? StepId() : first_users_[*used]);
        }
    }
    for (StepId step(trace_.steps.size() - 1); step; --step.index) {
        drawn_as_[step] = drawn_as_[drawn_as_[step]];
    }
}

void Dataflow::merge_view(StepId step, StepId user) {
    const auto results = trace_.results(step);
    const Feed feed = of(trace_.operands(step).front(), step);
    // A detach changes nothing to look at, but it cuts the gradient of the operator that uses it.
    const bool cuts = trace_.call(step).op == "aten::detach" && user &&
                      trace_.call(user).kind != StepKind::Escape;
    const bool idle = results.size() == 1 && binding(results[0]) < 0 &&
                      trace_.window(results[0]) == trace_.window(feed.value) && !cuts;
    if (const StepId host = feed.step ? feed.step : user; host && (feed.held || idle)) {
        drawn_as_[step] = host;
        for (const ValueId result : results) {
            viewed_.emplace(result, feed.value);
        }
    }
}

}  // namespace traceglass
