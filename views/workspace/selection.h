// What the user is looking at. Every panel shows its own side of it.
#pragma once

#include <cstdint>
#include <string_view>

#include "views/workspace/document.h"

namespace traceglass {

struct Selection {
    enum class Kind : std::uint8_t { Nothing, Step, Scope, Binding, Value };

    Kind kind = Kind::Nothing;
    int binding = -1;  ///< For `Binding`, a position in `Trace::bindings`.
    ScopeId scope;     ///< For `Scope`.
    StepId step;       ///< The step whose backtrace is shown; may be none.
    ValueId value;     ///< The tensor that is shown; may be none.
    int finding = -1;  ///< The finding that it is about, as a position in `Analysis::findings`.

    static Selection ofStep(const Document& document, StepId step);
    static Selection ofScope(const Document& document, ScopeId scope);
    static Selection ofBinding(const Document& document, int binding);
    static Selection ofValue(const Document& document, ValueId value);

    /// The finding's output or input if it has one, and otherwise its step.
    static Selection ofFinding(const Document& document, int finding);

    /// What a name or a value id means. Throws as `resolve_ref` does.
    static Selection ofRef(const Document& document, std::string_view ref);

    /// Where a trace opens: on its first finding if it failed, and otherwise on its first output.
    static Selection initial(const Document& document);

    bool operator==(const Selection&) const = default;
};

}  // namespace traceglass
