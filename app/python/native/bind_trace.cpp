#include <cstring>
#include <mutex>

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "app/python/native/bindings.h"
#include "core/analysis/report.h"
#include "core/analysis/step_json.h"
#include "core/kernels/kernels.h"
#include "core/replay/replay.h"
#include "core/replay/replay_report.h"
#include "core/tensor/elements.h"
#include "core/tensor/error.h"
#include "core/tensor/npy.h"

namespace traceglass {
namespace {

/// Contents that `numpy.asarray` takes over without a copy.
struct Array {
    explicit Array(const Tensor& contents) : tensor(numpy_copy(contents)) {}

    nb::dict interface() const {
        nb::list sizes;
        for (const std::int64_t size : tensor.sizes()) {
            sizes.append(size);
        }
        nb::dict fields;
        fields["version"] = 3;
        fields["shape"] = nb::tuple(sizes);
        fields["typestr"] = numpy_descr(tensor.dtype());
        fields["data"] = nb::make_tuple(reinterpret_cast<std::uintptr_t>(tensor.bytes()), false);
        return fields;
    }

    Tensor tensor;
};

class OpenTrace {
public:
    explicit OpenTrace(const std::filesystem::path& path) : file(path), names(file.trace()) {}

    /// Analyses the trace when it is first asked for.
    const Analysis& analysis() {
        std::call_once(once_, [&] { analysis_ = analyze(file); });
        return analysis_;
    }

    TraceFile file;
    ValueNames names;

private:
    std::once_flag once_;
    Analysis analysis_;
};

/// Runs `work` while other Python threads may run.
template <typename Work>
auto without_gil(Work work) {
    const nb::gil_scoped_release released;
    return work();
}

/// `entry` holds a REF, and the dtype, shape and bytes of a contiguous array.
Replacement read_replacement(nb::handle entry) {
    const std::string ref = to_text(entry[0]);
    const auto dtype = parse_dtype(to_text(entry[1]));
    if (!dtype) {
        throw Error("the array for {} holds {}, not numbers", ref, to_text(entry[1]));
    }
    const auto sizes = nb::cast<std::vector<std::int64_t>>(entry[2]);
    const auto bytes = nb::cast<nb::bytes>(entry[3]);
    Tensor tensor = Tensor::allocate(*dtype, Dims(sizes.begin(), sizes.end()));
    std::memcpy(tensor.bytes(), bytes.data(),
                std::min<std::size_t>(bytes.size(), tensor.storage()->size()));
    return {ref, tensor};
}

nb::tuple run_replay(const OpenTrace& trace, nb::handle entries, std::optional<int> threads) {
    std::vector<Replacement> replacements;
    for (const nb::handle entry : entries) {
        replacements.push_back(read_replacement(entry));
    }
    const Replay result = without_gil([&] {
        if (threads) {
            kernels::set_threads(*threads);
        }
        return replay(trace.file, replacements);
    });
    nb::list outputs;
    for (const Tensor& output : result.outputs) {
        outputs.append(output.defined() ? nb::cast(Array(output)) : nb::none());
    }
    const Trace& rows = trace.file.trace();
    return nb::make_tuple(replay_json(rows, result), to_python(replay_text(rows, result)), outputs);
}

}  // namespace

void bind_trace(nb::module_& module) {
    using namespace nb::literals;
    nb::class_<Array>(module, "Array").def_prop_ro("__array_interface__", &Array::interface);
    nb::class_<OpenTrace>(module, "TraceFile")
        .def(nb::init<const std::filesystem::path&>(), nb::call_guard<nb::gil_scoped_release>())
        .def("step_count", [](const OpenTrace& trace) { return trace.file.trace().steps.size(); })
        .def("report_of_faults",
             [](const OpenTrace& trace, const std::vector<std::string>& ignored) -> nb::object {
                 const Analysis analysis =
                     analyze(trace.file, std::vector<Acceptance>(ignored.begin(), ignored.end()));
                 return analysis.clean() ? nb::none()
                                         : to_python(report_text(trace.file, analysis));
             })
        .def("report_text",
             [](OpenTrace& trace) {
                 return to_python(
                     without_gil([&] { return report_text(trace.file, trace.analysis()); }));
             })
        .def("report_json",
             [](OpenTrace& trace) {
                 return without_gil([&] { return report_json(trace.file, trace.analysis()); });
             })
        .def("step_json",
             [](const OpenTrace& trace, int index) {
                 if (!trace.file.trace().steps.contains(StepId(index))) {
                     throw nb::index_error();
                 }
                 return json_text(step_json(trace.file.trace(), trace.names, StepId(index)));
             })
        .def("value_json",
             [](const OpenTrace& trace, const std::string& ref) {
                 const Trace& rows = trace.file.trace();
                 return json_text(value_json(rows, trace.names, resolve_ref(rows, ref)));
             })
        .def("read",
             [](const OpenTrace& trace, const std::string& ref) {
                 return without_gil([&] {
                     return Array(trace.file.require(resolve_ref(trace.file.trace(), ref), ref));
                 });
             })
        .def("replay", &run_replay, "replacements"_a, "threads"_a.none());
}

}  // namespace traceglass
