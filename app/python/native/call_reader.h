// Turns the arguments of a dispatched operator into a call and its operands.
#pragma once

#include <string>
#include <vector>

#include <boost/container/small_vector.hpp>

#include "app/python/native/tensor_reader.h"

namespace traceglass {

using Handles = boost::container::small_vector<nb::handle, 6>;

/// What an operator's schema declares.
struct Schema {
    /// Reads a `traceglass._operators.Operator`.
    explicit Schema(nb::handle description);

    struct Parameter {
        std::string name;
        Access access;
    };

    nb::object run;
    std::string op;
    std::string overload;
    std::vector<Parameter> parameters;
    Traits traits;
    bool is_transparent;  ///< It is run and not recorded; the steps within it are.
};

/// The call that `args` and `kwargs`, which may be None, make. Appends its tensors to `tensors`.
Call read_call(const Schema& schema, nb::handle args, nb::handle kwargs, TensorReader& reader,
               Handles& tensors);

/// `object` as a literal. Its tensors become slots, and are appended to `tensors`.
Literal read_literal(nb::handle object, TensorReader& reader, Handles& tensors, int depth = 0);

}  // namespace traceglass
