// The findings about what single steps did.
#include <ranges>
#include <unordered_map>

#include <fmt/core.h>

#include "core/analysis/findings.h"
#include "core/analysis/line_counter.h"
#include "core/ops/labels.h"
#include "core/tensor/byte_map.h"

namespace traceglass {
namespace {

/// Optimizers and the backward pass exist to write state, and are no part of what is exported.
bool is_training(const Trace& trace, StepId step) {
    for (FrameId id = trace.steps[step].frame; id && trace.frames[id].library;
         id = trace.frames[id].parent) {
        const Frame& frame = trace.frames[id];
        if (frame.file.find("/torch/optim/") != std::string::npos ||
            frame.file.find("/torch/amp/grad_scaler") != std::string::npos ||
            frame.file.ends_with("/clip_grad.py") || frame.function == "zero_grad" ||
            frame.function.ends_with("backward")) {
            return true;
        }
    }
    return static_cast<bool>(trace.steps[step].forward);
}

Finding mutation(const Trace& trace, StepId step, const Binding* target) {
    const std::string op = label(trace.call(step));
    if (target != nullptr && target->role == Role::Input) {
        return {.severity = Severity::Warning,
                .message = fmt::format("the input {} is changed in place by {}", target->name, op),
                .detail = "The caller's tensor is different after the call.",
                .help = "work on a clone, or use the out-of-place operator"};
    }
    const std::string what = target == nullptr
                                 ? "a captured tensor"
                                 : fmt::format("the {} {}", kRoleNames[target->role], target->name);
    return {.severity = is_training(trace, step) ? Severity::Note : Severity::Warning,
            .message = fmt::format("{} is changed in place by {}", what, op),
            .detail = "The next call starts from a different state.",
            .help = "call eval() on the model, or pass the state in and return it"};
}

}  // namespace

void find_exception(const Subject& subject, std::vector<Finding>& findings) {
    const Trace& trace = subject.trace;
    const StepId step = trace.run.failure;
    if (!step) {
        return;
    }
    const Call& call = trace.call(step);
    const ScopeId scope = trace.steps[step].scope;
    findings.push_back(
        {.kind = FindingKind::Exception,
         .message = fmt::format("{} raised {}{}", call.op == "raise" ? "the program" : label(call),
                                call.error.substr(0, call.error.find(": ")),
                                scope ? " in " + trace.scopes[scope].name : ""),
         .detail = call.error,
         .help = trace.operands(step).empty() ? "look at the steps that led up to it"
                                              : "check its operands, and the steps that made them",
         .step = step,
         .value = trace.operands(step).empty() ? ValueId() : trace.operands(step).front()});
}

void find_escapes(const Subject& subject, std::vector<Finding>& findings) {
    LineCounter lines(subject.trace, findings);
    for (const StepId step : subject.escapes) {
        const Call& call = subject.trace.call(step);
        if (is_saving(call)) {
            continue;
        }
        const ValueId value = subject.trace.operands(step).front();
        const Severity severity =
            is_training(subject.trace, step) ? Severity::Note : Severity::Warning;
        if (call.kind == StepKind::Branch) {
            lines.add(FindingKind::DataDependentBranch, step, [&] {
                return Finding{.severity = severity,
                               .message = fmt::format("a branch depends on the inputs through {}",
                                                      label(call)),
                               .detail = "A trace keeps only the side that this input took.",
                               .help = "compute both sides and choose with where(), or use cond()",
                               .value = value};
            });
        } else {
            lines.add(FindingKind::EscapedValue, step, [&] {
                return Finding{.severity = severity,
                               .message = fmt::format("a value escapes through {}", label(call)),
                               .detail = "A trace keeps whatever is made from it as a constant.",
                               .help = "keep the computation in tensor operations",
                               .value = value};
            });
        }
    }
}

void find_mutations(const Subject& subject, std::vector<Finding>& findings) {
    const Trace& trace = subject.trace;
    std::unordered_map<StorageId, std::vector<const Binding*>> named;
    for (const Binding& binding : trace.bindings) {
        if (binding.role != Role::Output) {
            named[trace.version(binding.value).storage].push_back(&binding);
        }
    }
    Table<StorageId, bool> is_captured(trace.storage_count);
    // A storage that first appears as a result, as with `set_`, may well be new.
    for (const Value& value : std::views::reverse(trace.values)) {
        const Version& version = trace.versions[value.version];
        is_captured[version.storage] =
            version.origin == Origin::Captured && !version.escape && !value.step;
    }

    LineCounter lines(trace, findings);
    const auto judge = [&](StepId step, ValueId changed, ValueId shown) {
        const StorageId storage = trace.version(changed).storage;
        const Binding* target = nullptr;
        if (const auto candidates = named.find(storage); candidates != named.end()) {
            for (const Binding* binding : candidates->second) {
                if ((target == nullptr || binding->role < target->role) &&
                    binding->before <= step &&
                    overlap(trace.window(binding->value), trace.window(changed))) {
                    target = binding;
                }
            }
        }
        if (target != nullptr || is_captured[storage]) {
            const bool is_input = target != nullptr && target->role == Role::Input;
            lines.add(is_input ? FindingKind::MutatedInput : FindingKind::MutatedState, step, [&] {
                Finding finding = mutation(trace, step, target);
                finding.value = shown;
                return finding;
            });
        }
    };
    for (ValueId value(0); value.index < trace.values.size(); ++value.index) {
        const StepId step = trace.values[value].step;
        if (trace.is_write(value)) {
            judge(step, value, value);
        } else if (step && trace.call(step).op == "Tensor.data" && !trace.operands(step).empty()) {
            // The tensor moves to another storage, which the caller sees as a write.
            const ValueId old = trace.operands(step).front();
            if (trace.version(old).storage != trace.version(value).storage) {
                judge(step, old, value);
            }
        }
    }
}

}  // namespace traceglass
