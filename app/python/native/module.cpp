// The module `traceglass._native`, and its half that records. `_native.pyi` describes it.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>

#include "app/python/native/bindings.h"
#include "app/python/native/session.h"
#include "core/tensor/error.h"

namespace traceglass {
namespace {

void bind_session(nb::module_& module) {
    using namespace nb::literals;
    nb::enum_<Role>(module, "Role")
        .value("INPUT", Role::Input)
        .value("PARAMETER", Role::Parameter)
        .value("BUFFER", Role::Buffer)
        .value("OUTPUT", Role::Output);
    nb::enum_<Exit>(module, "Exit")
        .value("NUMBER", Exit::Number)
        .value("TRUTH", Exit::Truth)
        .value("LIST", Exit::List)
        .value("ARRAY", Exit::Array)
        .value("POINTER", Exit::Pointer)
        .value("SAVE", Exit::Save)
        .value("DISPLAY", Exit::Display);

    const auto construct = [](Session* session, const std::filesystem::path& path, nb::handle title,
                              const std::string& producer, const std::string& values) {
        new (session)
            Session(path, {to_text(title), producer, kValuesLevelNames.parse(values).value()});
    };
    nb::class_<Session>(module, "Session")
        .def("__init__", construct)
        .def("dispatch", &Session::dispatch, "func"_a, "args"_a, "kwargs"_a.none())
        .def("escape", &Session::escape)
        .def("bind", &Session::bind)
        .def("name_state", &Session::name_state)
        .def("enter_scope", &Session::enter_scope)
        .def("leave_scope", &Session::leave_scope, "result"_a.none())
        .def("note_unwinding", &Session::note_unwinding)
        .def("note_unseen_work", &Session::note_unseen_work)
        .def("set_describer", &Session::set_describer)
        .def("count_script_calls", &Session::count_script_calls)
        .def("hand_to_thread", &Session::hand_to_thread)
        .def("add_caveat", &Session::add_caveat)
        .def("step_count", &Session::step_count)
        .def("last_error", &Session::last_error)
        .def("add_raise", &Session::add_raise)
        .def("finish", &Session::finish)
        .def("abandon", [](nb::handle session) { session.inc_ref(); });
    module.def("claim_trace_path",
               [](nb::handle title) { return claim_trace_path(to_text(title)); });
}

}  // namespace
}  // namespace traceglass

NB_MODULE(_native, module) {
    nb::set_leak_warnings(false);
    const nb::exception<traceglass::Error> error(module, "Error");
    error.attr("__module__") = "traceglass";
    traceglass::bind_session(module);
    traceglass::bind_trace(module);
}
