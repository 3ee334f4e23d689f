#include "tests/core/layout/sketch.h"

#include <algorithm>
#include <random>
#include <utility>

#include <fmt/core.h>

namespace traceglass {

ValueId Sketch::input(const std::string& name) {
    const ValueId value = add_value({}, {2, 8}, Depends::Input);
    trace.bindings.push_back({Role::Input, name, value, StepId(0)});
    return value;
}

ValueId Sketch::parameter(const std::string& name, Dims sizes) {
    const ValueId value = add_value({}, std::move(sizes), Depends::Parameter);
    trace.bindings.push_back({Role::Parameter, name, value, StepId(0)});
    return value;
}

void Sketch::output(const std::string& name, ValueId value, std::optional<Cause> cause) {
    trace.bindings.push_back({Role::Output, name, value, StepId(trace.steps.size())});
    analysis.outputs.push_back({name, value, analysis.depends[value]});
    if (analysis.depends[value] != Depends::Input) {
        const StepId step = trace.producer(value);
        analysis.findings.insert(analysis.findings.begin(), {.kind = FindingKind::NoInputDependence,
                                                             .output = name,
                                                             .step = step,
                                                             .cause = std::move(cause)});
        analysis.verdict.severity = Severity::Error;
        if (step) {
            analysis.dead[step] = true;
        }
    }
}

ValueId Sketch::step(const std::string& op, const std::vector<ValueId>& operands, Access first) {
    Call call{.op = "aten::" + op};
    Depends depends = Depends::Constant;
    for (int slot = 0; slot < std::ssize(operands); ++slot) {
        call.arguments.push_back({"operand", Slot{slot}, slot == 0 ? first : Access::Read});
        depends = std::min(depends, analysis.depends[operands[slot]]);
    }
    const VersionId viewed =
        first == Access::View ? trace.values[operands[0]].version : VersionId();
    const bool reshapes = viewed && op != "alias";
    const ValueId result = add_value(StepId(trace.steps.size()),
                                     {reshapes ? trace.values.size() + 3 : 2, 8}, depends, viewed);
    add_step(std::move(call), operands, {result});
    return result;
}

StepId Sketch::escape(ValueId value) {
    const StepId step =
        add_step({.op = "Tensor.numpy", .arguments = {{"self", Slot{0}}}, .kind = StepKind::Escape},
                 {value}, {});
    analysis.findings.push_back(
        {.kind = FindingKind::EscapedValue, .severity = Severity::Warning, .step = step});
    analysis.verdict.severity = analysis.findings.front().severity;
    return step;
}

void Sketch::enter(const std::string& name, const std::string& type) {
    const std::string path = scope_ ? trace.scopes[scope_].name + "." + name : name;
    scope_ = trace.scopes.add({scope_, path, type, StepId(trace.steps.size())});
}

void Sketch::leave() {
    trace.scopes[scope_].end = StepId(trace.steps.size());
    scope_ = trace.scopes[scope_].parent;
}

ValueId Sketch::block(const std::string& name, ValueId x, std::vector<ValueId> others) {
    enter(name);
    others.insert(others.begin(), x);
    const ValueId sum = step("add", {x, step("relu", {step("mul", others)})});
    leave();
    return sum;
}

ValueId Sketch::add_value(StepId step, Dims sizes, Depends depends, VersionId version) {
    if (!version) {
        version = trace.versions.add({.storage = StorageId(trace.storage_count++),
                                      .step = step,
                                      .origin = step ? Origin::Step : Origin::Captured});
    }
    analysis.depends.add(depends);
    const WindowId window =
        trace.windows.add(Window::contiguous(ScalarType::Float, std::move(sizes)));
    return trace.values.add({version, window, step});
}

StepId Sketch::add_step(Call call, const std::vector<ValueId>& operands,
                        const std::vector<ValueId>& results) {
    analysis.dead.add(false);
    return trace.add_step(trace.calls.add(std::move(call)), scope_, {}, operands, results);
}

Sketch random_sketch(unsigned seed) {
    std::mt19937 random(seed);
    const auto below = [&](std::size_t limit) { return static_cast<int>(random() % limit); };
    Sketch sketch;
    std::vector<ValueId> values{sketch.input("x"), sketch.parameter("weight", {8, 8})};
    for (int i = below(8); i > 0; --i) {
        values.push_back(sketch.input(fmt::format("past[{}]", i)));
    }
    const auto pick = [&] {
        const std::size_t reach =
            below(5) == 0 ? values.size() : std::min<std::size_t>(values.size(), 3);
        return below(12) == 0 ? values[0] : values[values.size() - 1 - below(reach)];
    };
    const int nesting = below(4) * 5;
    int depth = 0;
    for (int turns = below(160); turns > 0; --turns) {
        const int choice = below(100);
        if (choice < nesting && depth < 5) {
            sketch.enter(std::string(1 + below(30), 's'), std::string(below(24), 'T'));
            ++depth;
        } else if (choice < 2 * nesting && depth > 0) {
            sketch.leave();
            --depth;
        } else if (choice > 96) {
            const ValueId mask = pick();
            for (int i = 0, count = below(9); i < count; ++i) {
                values.push_back(sketch.block(fmt::format("h.{}", i), values.back(), {mask}));
            }
        } else if (choice > 94) {
            const StepId escape = sketch.escape(pick());
            const ValueId back = values.emplace_back(sketch.step("ones"));
            sketch.output(fmt::format("lost{}", turns), back,
                          Cause{.step = escape, .certain = below(2) == 0});
        } else {
            std::vector<ValueId> operands(below(20) == 0 ? below(14) : below(3) + below(2));
            std::ranges::generate(operands, pick);
            const auto access = operands.empty() || below(2) == 0 ? Access::Read : Access(below(5));
            values.push_back(sketch.step(std::string(1 + below(20), 'o'), operands, access));
        }
    }
    for (; depth > 0; --depth) {
        sketch.leave();
    }
    for (int i = below(12); i > 0; --i) {
        sketch.output(fmt::format("out[{}]", i), values[below(values.size())]);
    }
    return sketch;
}

}  // namespace traceglass
