// The command that prints or exports one tensor.
#include <cmath>
#include <iostream>

#include <fmt/core.h>

#include "app/cli/commands.h"
#include "core/analysis/step_json.h"
#include "core/store/trace_file.h"
#include "core/tensor/npy.h"
#include "core/tensor/printing.h"

namespace traceglass::cli {
namespace {

/// JSON has no NaN, Inf or complex numbers, so they are strings.
Json element_json(const Element& element, ScalarType dtype) {
    return std::visit(
        [&]<typename Number>(Number number) -> Json {
            if constexpr (std::is_integral_v<Number>) {
                return number;
            } else if constexpr (std::is_same_v<Number, double>) {
                return std::isfinite(number) ? Json(number) : Json(exact_text(element, dtype));
            } else {
                return exact_text(element, dtype);
            }
        },
        element);
}

void write_data_json(const Tensor& tensor, Dims& index) {
    if (std::ssize(index) == tensor.rank()) {
        std::cout << element_json(element_at(tensor, index), tensor.dtype());
        return;
    }
    const std::int64_t size = tensor.sizes()[index.size()];
    std::cout << '[';
    for (index.push_back(0); index.back() < size; ++index.back()) {
        std::cout << (index.back() > 0 ? "," : "");
        write_data_json(tensor, index);
    }
    index.pop_back();
    std::cout << ']';
}

void write_json(Json json, const Statistics& of, const Tensor& contents) {
    json["statistics"] = {{"min", of.min},       {"max", of.max},     {"mean", of.mean},
                          {"std", of.deviation}, {"zeros", of.zeros}, {"nan", of.nans},
                          {"inf", of.infinities}};
    std::string text = json_text(json);
    if (contents.defined()) {
        // The elements are streamed, because a JSON tree of them is many times their size.
        text.pop_back();
        std::cout << std::exchange(text, "}") << ",\"data\":";
        Dims index;
        write_data_json(contents, index);
    }
    std::cout << text << '\n';
}

void write_text(const Window& window, const Statistics& of, const Tensor& contents) {
    std::cout << fmt::format(
        "min {:.6g}  max {:.6g}  mean {:.6g}  std {:.6g}  zeros {}  NaN {}  Inf {}\n", of.min,
        of.max, of.mean, of.deviation, of.zeros, of.nans, of.infinities);
    if (contents.defined()) {
        std::cout << contents << '\n';
    } else {
        std::cout << "only its statistics were recorded\n[ " << type_name(window) << " ]\n";
    }
}

}  // namespace

Status tensor(const Arguments& arguments) {
    const TraceFile file(arguments.file);
    const Trace& trace = file.trace();
    const ValueId value = resolve_ref(trace, arguments.ref);
    const bool is_export = !arguments.output.empty();
    const std::optional<Statistics> summary =
        is_export ? std::nullopt : file.recorded_statistics(value);
    const Tensor contents = summary ? Tensor() : file.require(value, arguments.ref);
    if (is_export) {
        save_npy(contents, arguments.output);
    }
    const auto summed_up = [&] { return summary ? *summary : statistics(contents); };
    if (arguments.json) {
        write_json(value_json(trace, ValueNames(trace), value), summed_up(),
                   is_export ? Tensor() : contents);
    } else if (!is_export) {
        write_text(trace.window(value), summed_up(), contents);
    }
    return Status::NothingFound;
}

}  // namespace traceglass::cli
