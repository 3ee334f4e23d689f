// What users call the parts of a trace, and the way back from such a name.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "core/trace/trace.h"

namespace traceglass {

/// The name of a parameter that is used before, or without, any module that holds it.
inline constexpr std::string_view kUnnamedParameter = "<parameter>";

/// Looks up the names of values. The trace must outlive it.
class ValueNames {
public:
    explicit ValueNames(const Trace& trace);

    /// The binding that names `value`, or null. Among several, an input comes first, an output
    /// last.
    const Binding* binding(ValueId value) const;

    /// The name of its binding, or else its id: `%12`.
    std::string name(ValueId value) const;

private:
    std::unordered_map<ValueId, const Binding*> bindings_;
};

/// Hands out names that are all different.
class UniqueNames {
public:
    /// `name` itself the first time, and then `name#2`, `name#3` and so on.
    std::string claim(const std::string& name);

private:
    std::unordered_map<std::string, int> counts_;
};

/// The value that a REF means: a binding's name or an id such as `%12`. Throws an error that offers
/// similar names.
ValueId resolve_ref(const Trace& trace, std::string_view ref);

/// A scope's name within its parent: `h.0` for `transformer.h.0` in `transformer`.
std::string_view local_name(const Trace& trace, ScopeId scope);

/// `model.py:41`, without the folder.
std::string short_location(const Frame& frame);

}  // namespace traceglass
