#include "app/python/native/call_reader.h"

#include <algorithm>

#include <fmt/core.h>

namespace traceglass {

Schema::Schema(nb::handle description)
    : run(description.attr("run")),
      op(to_text(description.attr("name"))),
      overload(to_text(description.attr("overload"))),
      traits{.random = nb::cast<bool>(description.attr("random")),
             .dynamic_shape = nb::cast<bool>(description.attr("dynamic_shape"))},
      is_transparent(nb::cast<bool>(description.attr("transparent"))) {
    for (const nb::handle parameter : description.attr("parameters")) {
        parameters.push_back({to_text(parameter[0]), *kAccessNames.parse(to_text(parameter[1]))});
    }
}

Literal read_literal(nb::handle object, TensorReader& reader, Handles& tensors, int depth) {
    PyObject* raw = object.ptr();
    if (reader.is_tensor(object)) {
        tensors.push_back(object);
        return Slot{static_cast<std::int32_t>(tensors.size() - 1)};
    }
    if (object.is_none()) {
        return {};
    }
    if (PyBool_Check(raw)) {
        return raw == Py_True;
    }
    if (PyLong_Check(raw)) {
        int overflow = 0;
        const std::int64_t integer = PyLong_AsLongLongAndOverflow(raw, &overflow);
        return overflow == 0 ? Literal(integer) : Literal(Opaque{"int"});
    }
    if (PyFloat_Check(raw)) {
        return PyFloat_AsDouble(raw);
    }
    if ((PyList_Check(raw) || PyTuple_Check(raw)) && depth < kDeepestLiteral) {
        LiteralList items;
        items.reserve(PySequence_Fast_GET_SIZE(raw));
        for (Py_ssize_t i = 0; i < PySequence_Fast_GET_SIZE(raw); ++i) {
            items.push_back(
                read_literal(PySequence_Fast_GET_ITEM(raw, i), reader, tensors, depth + 1));
        }
        return items;
    }
    if (PyUnicode_Check(raw)) {
        return to_text(object);
    }
    if (PyComplex_Check(raw)) {
        return std::complex(PyComplex_RealAsDouble(raw), PyComplex_ImagAsDouble(raw));
    }
    return reader.describe_option(object);
}

Call read_call(const Schema& schema, nb::handle args, nb::handle kwargs, TensorReader& reader,
               Handles& tensors) {
    Call call{.op = schema.op, .overload = schema.overload, .traits = schema.traits};
    const auto add = [&](std::string name, Access access, nb::handle value) {
        const std::size_t before = tensors.size();
        Literal literal = read_literal(value, reader, tensors);
        call.arguments.push_back(
            {std::move(name), std::move(literal), tensors.size() > before ? access : Access::Read});
    };
    const auto positional = nb::borrow<nb::tuple>(args);
    call.arguments.reserve(positional.size());
    for (std::size_t i = 0; i < positional.size(); ++i) {
        if (i < schema.parameters.size()) {
            add(schema.parameters[i].name, schema.parameters[i].access, positional[i]);
        } else {
            add(fmt::format("arg{}", i), Access::Read, positional[i]);
        }
    }
    if (kwargs.is_none()) {
        return call;
    }
    for (const auto& [key, value] : nb::borrow<nb::dict>(kwargs)) {
        std::string name = to_text(key);
        const auto declared = std::ranges::find(schema.parameters, name, &Schema::Parameter::name);
        add(std::move(name), declared == schema.parameters.end() ? Access::Read : declared->access,
            value);
    }
    return call;
}

}  // namespace traceglass
