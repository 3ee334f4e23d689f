#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/analysis/json.h"
#include "core/analysis/report.h"
#include "core/tensor/printing.h"
#include "core/trace/printable.h"

namespace traceglass {
namespace {

struct Totals {
    std::int64_t state_tensors = 0;
    std::int64_t state_elements = 0;
    std::set<std::string> source_files;
};

Totals totals_of(const Trace& trace) {
    Totals totals;
    std::set<ValueId> state;
    for (const Binding& binding : trace.bindings) {
        if ((binding.role == Role::Parameter || binding.role == Role::Buffer) &&
            state.insert(binding.value).second) {
            ++totals.state_tensors;
            totals.state_elements += trace.window(binding.value).numel();
        }
    }
    for (const Frame& frame : trace.frames) {
        totals.source_files.insert(frame.file);
    }
    return totals;
}

std::int64_t size_of(const TraceFile& file) {
    return static_cast<std::int64_t>(std::filesystem::file_size(file.path()));
}

}  // namespace

std::string info_text(const TraceFile& file, const Analysis& analysis) {
    const Trace& trace = file.trace();
    const Totals totals = totals_of(trace);
    std::string text;
    const auto row = [&](std::string_view name, std::string_view value) {
        text += fmt::format("{:<10}{}\n", name, printable(value));
    };
    row("file", fmt::format("{} ({})", file.path().string(), bytes_text(size_of(file))));
    row("program", fmt::format("{} on {}; {}", trace.run.title, trace.run.producer,
                               kEndingNames[trace.run.ending]));
    row("steps",
        fmt::format("{} in {}", trace.steps.size(), count_text(trace.scopes.size(), "scope")));
    row("values", fmt::format("{} on {}; contents: {}", trace.values.size(),
                              count_text(trace.storage_count, "storage"),
                              kValuesLevelNames[trace.run.values]));
    row("state", fmt::format("{} in {}", count_text(totals.state_elements, "element"),
                             count_text(totals.state_tensors, "tensor")));
    row("source", fmt::format("the functions in its backtraces, from {}",
                              count_text(std::ssize(totals.source_files), "file")));
    for (const Binding& binding : trace.bindings) {
        if (binding.role == Role::Input) {
            row("input",
                fmt::format("{}  {}", binding.name, type_name(trace.window(binding.value))));
        }
    }
    for (const Output& output : analysis.outputs) {
        row("output", fmt::format("{}  {}  {}", output.path, type_name(trace.window(output.value)),
                                  output.inputs.empty()
                                      ? std::string(kDependsNames[output.depends])
                                      : fmt::format("from {}", fmt::join(output.inputs, ", "))));
    }
    for (const std::string& caveat : trace.caveats) {
        row("unseen", caveat);
    }
    row("verdict", fmt::format("{} ({})", analysis.verdict.headline,
                               count_text(std::ssize(analysis.findings), "finding")));
    return text;
}

std::string info_json(const TraceFile& file, const Analysis& analysis) {
    const Trace& trace = file.trace();
    const Totals totals = totals_of(trace);
    Json inputs = Json::array();
    for (const Binding& binding : trace.bindings) {
        if (binding.role == Role::Input) {
            inputs.push_back(
                {{"name", binding.name}, {"type", type_name(trace.window(binding.value))}});
        }
    }
    return json_text({{"path", file.path().string()},
                      {"bytes", size_of(file)},
                      {"title", trace.run.title},
                      {"producer", trace.run.producer},
                      {"complete", trace.run.ending != Ending::Unfinished},
                      {"ending", kEndingNames[trace.run.ending]},
                      {"contents", kValuesLevelNames[trace.run.values]},
                      {"steps", trace.steps.size()},
                      {"scopes", trace.scopes.size()},
                      {"values", trace.values.size()},
                      {"storages", trace.storage_count},
                      {"state_tensors", totals.state_tensors},
                      {"state_elements", totals.state_elements},
                      {"source_files", totals.source_files},
                      {"caveats", trace.caveats},
                      {"inputs", std::move(inputs)},
                      {"outputs", outputs_json(trace, analysis.outputs)},
                      {"findings", analysis.findings.size()}});
}

}  // namespace traceglass
