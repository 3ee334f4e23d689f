// Verdicts on outputs, and findings, each with its wording.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/trace/trace.h"

namespace traceglass {

/// What a value is computed from: the first of these that applies.
enum class Depends : std::uint8_t { Input, Unknown, Random, Parameter, Shape, Constant };
inline constexpr auto kDependsNames =
    enum_names<Depends>("input", "unknown", "random", "parameter", "shape", "constant");

/// The verdict on one output.
struct Output {
    std::string path;
    ValueId value;
    Depends depends = Depends::Input;
    std::vector<std::string> inputs;  ///< The inputs whose values reach it.
};

enum class FindingKind : std::uint8_t {
    Exception,
    NoInputDependence,
    NonFinite,
    UninitializedRead,
    EscapedValue,
    DataDependentBranch,
    MutatedInput,
    MutatedState,
    UnusedInput,
    ActiveDropout,
    ViewWrite,
    RecordingLimit,
};
inline constexpr auto kFindingKindNames = enum_names<FindingKind>(
    "exception", "no-input-dependence", "non-finite", "uninitialized-read", "escaped-value",
    "data-dependent-branch", "mutated-input", "mutated-state", "unused-input", "active-dropout",
    "view-write", "recording-limit");

enum class Severity : std::uint8_t { Error, Warning, Note };
inline constexpr auto kSeverityNames = enum_names<Severity>("error", "warning", "note");

enum class CauseKind : std::uint8_t { Escape, Overwrite, Captured };
inline constexpr auto kCauseKindNames = enum_names<CauseKind>("escape", "overwrite", "captured");

/// What is behind a dead output.
struct Cause {
    CauseKind kind = CauseKind::Escape;
    StepId step;          ///< The escape, the overwrite, or the first use of the captured tensor.
    StepId entry;         ///< For an escape, the step through which its data came back, if any.
    bool certain = true;  ///< False if the link is inferred; `message` then says "probably".
    std::string message;  ///< `its data left the trace through numpy()`
};

/// Its line is `Trace::line_of(step)`.
struct Finding {
    FindingKind kind = FindingKind::Exception;
    Severity severity = Severity::Error;
    std::string message;          ///< `out[2] does not depend on any input`
    std::string detail;           ///< One more sentence, on what that means or what was raised.
    std::string help;             ///< What to do, in lower case.
    std::string output;           ///< The path of the output that it is about, or empty.
    StepId step;                  ///< The step to blame; may be none.
    ValueId value;                ///< The tensor to show; may be none.
    std::optional<Dims> element;  ///< The element of `value` to show, if one matters.
    std::optional<Cause> cause;
    int count = 1;                ///< How often its line did this.
    std::vector<StepId> repeats;  ///< The steps of those times, after the first.
};

}  // namespace traceglass
