// The binding library, and text on its way to and from Python.
#pragma once

#include <string>

#include <nanobind/nanobind.h>

namespace nb = nanobind;

namespace traceglass {

/// Takes ownership of the result of a call to Python's C API, and throws if it failed.
inline nb::object checked(PyObject* result) {
    if (result == nullptr) {
        throw nb::python_error();
    }
    return nb::steal(result);
}

/// `str(object)`, even if it holds lone surrogates, as a file name may.
inline std::string to_text(nb::handle object) {
    const auto bytes = nb::borrow<nb::bytes>(
        checked(PyUnicode_AsEncodedString(nb::str(object).ptr(), "utf-8", "backslashreplace")));
    return {bytes.c_str(), bytes.size()};
}

/// A Python string, even if `text` is not valid UTF-8, as that of a damaged trace may not be.
inline nb::object to_python(const std::string& text) {
    return checked(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

/// Call in a handler that goes on after `error`, so that Ctrl+C still reaches the program.
inline void rethrow_interrupt(const nb::python_error& error) {
    if (!error.matches(PyExc_Exception)) {
        throw;
    }
}

}  // namespace traceglass
