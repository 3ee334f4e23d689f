#include "core/kernels/dispatch/overloads.h"

#include <algorithm>
#include <array>

namespace traceglass::kernels {
namespace {

// These say where a result is held or where its draws come from, which is the same for all here.
constexpr auto kIgnored = std::to_array<std::string_view>(
    {"device", "layout", "pin_memory", "non_blocking", "generator"});

bool is_usable(const Literal& value) {
    if (const auto* list = value.as<LiteralList>()) {
        return std::ranges::all_of(*list, [](const Literal& item) { return is_usable(item); });
    }
    if (const auto* dtype = value.as<ScalarType>()) {
        return is_computable(*dtype);
    }
    if (const auto* layout = value.as<Layout>()) {
        return *layout == Layout::Strided;
    }
    if (const auto* device = value.as<Device>()) {
        return device->kind != DeviceKind::Meta;
    }
    return value.as<std::complex<double>>() == nullptr && value.as<Opaque>() == nullptr;
}

bool bind_arguments(const Call& call, std::span<const Parameter> parameters, Binding& binding) {
    binding.values.fill(nullptr);
    binding.destinations.clear();
    const auto add_destination = [&](Slot slot) { binding.destinations.push_back(slot); };
    for (const Argument& argument : call.arguments) {
        const auto found = std::ranges::find(parameters, argument.name, &Parameter::name);
        if (found != parameters.end()) {
            binding.values[found - parameters.begin()] = &argument.value;
        } else if (is_written(argument.access) || argument.name == "out") {
            for_each_slot(argument.value, add_destination);
        } else if (std::ranges::find(kIgnored, argument.name) == kIgnored.end()) {
            return false;
        }
    }
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        if (binding.values[i] == nullptr) {
            if (!parameters[i].fallback) {
                return false;
            }
            binding.values[i] = &*parameters[i].fallback;
        }
    }
    if (binding.in_place) {
        for_each_slot(*binding.values.front(), add_destination);
    }
    return !binding.in_place || binding.destinations.size() == 1;
}

bool remove_suffix(std::string_view& name, std::string_view suffix) {
    const bool present = name.ends_with(suffix);
    name.remove_suffix(present ? suffix.size() : 0);
    return present;
}

}  // namespace

Overload find_overload(const Call& call) {
    constexpr std::string_view kNamespace = "aten::";
    const auto usable = [](const Argument& argument) {
        return is_usable(argument.value) || argument.name == "generator";
    };
    Overload overload;
    // A negative slot becomes a count that no call has.
    for_each_operand(call, [&](std::size_t position, const Argument& /*argument*/) {
        overload.operand_count = std::max({overload.operand_count, position, position + 1});
    });
    if (!call.op.starts_with(kNamespace) || !std::ranges::all_of(call.arguments, usable)) {
        return overload;
    }
    std::string_view name = std::string_view(call.op).substr(kNamespace.size());
    Binding& binding = overload.binding;
    binding.in_place = !name.ends_with("__") && remove_suffix(name, "_");
    std::span<const Definition> candidates = Table::instance().find(name);
    const bool copies = candidates.empty() && remove_suffix(name, "_copy");
    if (copies) {
        candidates = Table::instance().find(name);
    }
    for (const Definition& definition : candidates) {
        if ((definition.is_view || !copies) &&
            bind_arguments(call, definition.parameters, binding)) {
            overload.definition = &definition;
            overload.keeps_views =
                definition.is_view && !copies && (binding.in_place || binding.destinations.empty());
            break;
        }
    }
    return overload;
}

bool is_usable(const Window& window) {
    return is_computable(window.dtype) && window.layout == Layout::Strided && !window.negative &&
           window.device.kind != DeviceKind::Meta;
}

}  // namespace traceglass::kernels
