#include "core/trace/names.h"

#include <algorithm>
#include <charconv>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/tensor/error.h"

namespace traceglass {
namespace {

/// How many characters must change in `wanted` for it to be a part of `name`.
std::size_t distance_within(std::string_view wanted, std::string_view name) {
    std::vector<std::size_t> row(name.size() + 1, 0);
    for (const char letter : wanted) {
        std::size_t diagonal = row[0]++;
        for (std::size_t i = 1; i < row.size(); ++i) {
            const std::size_t replaced = diagonal + (name[i - 1] == letter ? 0 : 1);
            diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
        }
    }
    return std::ranges::min(row);
}

/// A sentence that offers the names closest to `ref`, or else the inputs and outputs.
std::string suggestions(const Trace& trace, std::string_view ref) {
    constexpr std::size_t kMostOffered = 6;
    std::vector<std::string_view> offered;
    std::size_t best = ref.size() / 3;
    for (const Binding& binding : trace.bindings) {
        const std::size_t distance = distance_within(ref, binding.name);
        if (distance < best) {
            offered.clear();
            best = distance;
        }
        if (distance == best) {
            offered.emplace_back(binding.name);
        }
    }
    const bool is_similar = !offered.empty();
    for (const Binding& binding : trace.bindings) {
        if (!is_similar && (binding.role == Role::Input || binding.role == Role::Output)) {
            offered.emplace_back(binding.name);
        }
    }
    if (offered.empty()) {
        return "use a value id such as %0";
    }
    const bool is_cut = offered.size() > kMostOffered;
    offered.resize(std::min(offered.size(), kMostOffered));
    return fmt::format("{} {}{}", is_similar ? "similar names:" : "its inputs and outputs:",
                       fmt::join(offered, ", "), is_cut ? ", ..." : "");
}

}  // namespace

ValueNames::ValueNames(const Trace& trace) {
    for (const Binding& binding : trace.bindings) {
        const Binding*& kept = bindings_[binding.value];
        if (kept == nullptr || binding.role < kept->role ||
            (binding.role == kept->role && kept->name.starts_with(kUnnamedParameter))) {
            kept = &binding;
        }
    }
}

const Binding* ValueNames::binding(ValueId value) const {
    const auto found = bindings_.find(value);
    return found == bindings_.end() ? nullptr : found->second;
}

std::string ValueNames::name(ValueId value) const {
    const Binding* named = binding(value);
    return named != nullptr ? named->name : fmt::format("%{}", value.index);
}

std::string UniqueNames::claim(const std::string& name) {
    const int count = ++counts_[name];
    return count == 1 ? name : claim(fmt::format("{}#{}", name, count));
}

ValueId resolve_ref(const Trace& trace, std::string_view ref) {
    const auto named = std::ranges::find(trace.bindings, ref, &Binding::name);
    if (named != trace.bindings.end()) {
        return named->value;
    }
    if (!ref.starts_with('%')) {
        throw Error("the trace has no tensor named {}; {}", ref, suggestions(trace, ref));
    }
    ValueId value;
    const char* end = ref.data() + ref.size();
    if (std::from_chars(ref.data() + 1, end, value.index).ptr == end &&
        trace.values.contains(value)) {
        return value;
    }
    if (trace.values.empty()) {
        throw Error("the trace has no value {}; it has no values at all", ref);
    }
    throw Error("the trace has no value {}; its ids run from %0 to %{}", ref,
                trace.values.size() - 1);
}

std::string_view local_name(const Trace& trace, ScopeId scope) {
    const std::string_view name = trace.scopes[scope].name;
    if (const ScopeId parent = trace.scopes[scope].parent) {
        const std::string& outer = trace.scopes[parent].name;
        if (name.starts_with(outer) && name.substr(outer.size()).starts_with('.')) {
            return name.substr(outer.size() + 1);
        }
    }
    return name;
}

std::string short_location(const Frame& frame) {
    const std::string_view file = std::string_view(frame.file).substr(frame.file.rfind('/') + 1);
    return fmt::format("{}:{}", file, frame.line);
}

}  // namespace traceglass
