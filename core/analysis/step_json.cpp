#include "core/analysis/step_json.h"

#include "core/ops/labels.h"
#include "core/ops/listing.h"

namespace traceglass {

Json value_json(const Trace& trace, const ValueNames& names, ValueId value) {
    const Window& window = trace.window(value);
    const StepId producer = trace.producer(value);
    return {{"id", value.index},
            {"name", names.name(value)},
            {"type", type_name(window)},
            {"dtype", dtype_name(window.dtype)},
            {"shape", std::vector(window.sizes.begin(), window.sizes.end())},
            {"step", producer ? Json(producer.index) : Json()}};
}

Json step_json(const Trace& trace, const ValueNames& names, StepId step) {
    const auto values = [&](std::span<const ValueId> ids) {
        Json list = Json::array();
        for (const ValueId id : ids) {
            list.push_back(value_json(trace, names, id));
        }
        return list;
    };
    const Call& call = trace.call(step);
    Json arguments = Json::object();
    for (const Argument& argument : call.arguments) {
        arguments[argument.name] = literal_text(argument.value, [&](Slot slot) {
            return names.name(trace.operands(step)[slot.index]);
        });
    }
    Json backtrace = Json::array();
    for (FrameId id = trace.steps[step].frame; id; id = trace.frames[id].parent) {
        const Frame& frame = trace.frames[id];
        backtrace.push_back({{"function", frame.function},
                             {"file", frame.file},
                             {"line", frame.line},
                             {"library", frame.library}});
    }

    const ScopeId scope = trace.steps[step].scope;
    Json json;
    set_location(json, trace, step);
    json.update({{"kind", kStepKindNames[call.kind]},
                 {"op", call.op},
                 {"overload", call.overload},
                 {"module", scope ? Json(trace.scopes[scope].name) : Json()},
                 {"inputs", values(trace.operands(step))},
                 {"outputs", values(trace.results(step))},
                 {"arguments", std::move(arguments)},
                 {"error", call.error.empty() ? Json() : Json(call.error)},
                 {"backtrace", std::move(backtrace)},
                 {"text", step_text(trace, names, step)}});
    return json;
}

}  // namespace traceglass
