// Where each operand comes from, as a drawing shows it.
#pragma once

#include <unordered_map>
#include <vector>

#include "core/analysis/analysis.h"

namespace traceglass {

/// At most one of `step`, `input` and `held` is set.
struct Feed {
    ValueId value;   ///< The operand, or what it is a mere alias of.
    StepId step;     ///< A step that has a box of its own.
    int input = -1;  ///< A position in `Trace::bindings`.
    ValueId held;    ///< A parameter, buffer or captured tensor, which is drawn inside its user.
};

/// The steps that a finding is about: the one that it blames, and those of its cause.
std::vector<StepId> steps_of(const Finding& finding);

/// Its arguments must outlive it.
class Dataflow {
public:
    Dataflow(const Trace& trace, const Analysis& analysis);

    /// Where `value` comes from when `user` reads it. Steps without a box are seen through.
    Feed of(ValueId value, StepId user) const;

    /// The step in whose box `step` is drawn. That is another for a view of a held tensor, a view
    /// that changes nothing, and an allocation that nothing uses.
    StepId drawn_as(StepId step) const { return drawn_as_[step]; }

    /// The first step that has `value` as an operand, if any does.
    StepId first_user(ValueId value) const { return first_users_[value]; }

    /// The input, parameter or buffer that `value` is or is a view of, as a position in
    /// `Trace::bindings`, or -1.
    int binding(ValueId value) const;

    /// Whether an operand of `step` depends on the inputs.
    bool reads_input(StepId step) const;

    /// How many values are made before `step` and used by it or later.
    int passing(StepId step) const { return passing_[step]; }

private:
    void find_users();
    void merge_steps();
    void merge_view(StepId step, StepId user);

    const Trace& trace_;
    const Analysis& analysis_;
    std::unordered_map<ValueId, int> value_bindings_;
    std::unordered_map<VersionId, int> version_bindings_;
    std::unordered_map<ValueId, ValueId> viewed_;  ///< For the results of views without a box.
    Table<ValueId, StepId> first_users_;
    Table<StepId, StepId> drawn_as_;
    Table<StepId, int> passing_;
};

}  // namespace traceglass
