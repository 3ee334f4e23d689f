// C++ functions as text: a name that reads well, and where a definition ends.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace traceglass::engine {

/// A demangled name without its return type, template arguments, parameters and anonymous
/// namespaces: `Model::forward`, `main::lambda`.
std::string tidy_function_name(std::string_view name);

/// The last line of the function that starts on `first_line` and contains `inner_line`, found by
/// matching braces. Lines count from 1. If the braces never close, it is `inner_line`.
int function_end(std::span<const std::string> lines, int first_line, int inner_line);

}  // namespace traceglass::engine
