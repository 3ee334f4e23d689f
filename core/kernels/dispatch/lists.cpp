#include "core/kernels/dispatch/lists.h"

#include <algorithm>

#include "core/kernels/dispatch/table.h"

namespace traceglass::kernels {

std::optional<std::vector<Call>> split_list_call(const Call& call) {
    constexpr std::string_view kPrefix = "aten::_foreach_";
    if (!call.op.starts_with(kPrefix)) {
        return std::nullopt;
    }
    const std::string name = call.op.substr(kPrefix.size());
    const auto definitions =
        Table::instance().find(name.ends_with('_') ? name.substr(0, name.size() - 1) : name);
    std::optional<std::size_t> length;
    for (const Argument& argument : call.arguments) {
        const auto* list = argument.value.as<LiteralList>();
        // A tensor of `scalars` holds one for each call, which no argument could refer to.
        if (list != nullptr ? length && list->size() != *length : argument.name == "scalars") {
            return std::nullopt;
        }
        length = list != nullptr ? list->size() : length;
    }
    const std::size_t count = length.value_or(0);
    if (definitions.empty() || count == 0) {
        return std::nullopt;
    }
    // The lists have names of their own, but come in the order of the ordinary parameters.
    const std::vector<Parameter>& parameters = definitions.front().parameters;
    std::vector<Call> calls(count, Call{.op = "aten::" + name});
    for (std::size_t position = 0; position < call.arguments.size(); ++position) {
        const Argument& argument = call.arguments[position];
        const bool renamed = position < parameters.size() && argument.name != "out" &&
                             argument.name != "non_blocking" &&
                             std::ranges::count(parameters, argument.name, &Parameter::name) == 0;
        const auto* list = argument.value.as<LiteralList>();
        for (std::size_t i = 0; i < count; ++i) {
            calls[i].arguments.push_back({renamed ? parameters[position].name : argument.name,
                                          list != nullptr ? (*list)[i] : argument.value,
                                          argument.access});
        }
    }
    return calls;
}

}  // namespace traceglass::kernels
