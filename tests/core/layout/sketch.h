// Traces and their analyses written by hand or at random, without a file or an engine.
#pragma once

#include <string>
#include <vector>

#include "core/layout/fold.h"

namespace traceglass {

class Sketch {
public:
    ValueId input(const std::string& name);
    ValueId parameter(const std::string& name, Dims sizes);

    /// An output that does not depend on the inputs gets its finding.
    void output(const std::string& name, ValueId value, std::optional<Cause> cause = {});

    /// A step with one result, which depends on the inputs if an operand does. It is 2×8
    /// unless it is a view other than `alias`.
    ValueId step(const std::string& op, const std::vector<ValueId>& operands = {},
                 Access first = Access::Read);

    /// A step that gives `value` away, with its finding.
    StepId escape(ValueId value);

    /// `name` is local.
    void enter(const std::string& name, const std::string& type = "Block");
    void leave();

    /// A scope with a residual sum of two steps on `x` and `others`.
    ValueId block(const std::string& name, ValueId x, std::vector<ValueId> others = {});

    Trace trace;
    Analysis analysis;

private:
    ValueId add_value(StepId step, Dims sizes, Depends depends, VersionId version = {});
    StepId add_step(Call call, const std::vector<ValueId>& operands,
                    const std::vector<ValueId>& results);

    ScopeId scope_;
};

/// Nested and repeated scopes, far and shared operands, families of inputs and outputs, findings.
Sketch random_sketch(unsigned seed);

}  // namespace traceglass
