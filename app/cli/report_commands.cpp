// The commands that describe a whole trace.
#include <iostream>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/cli/commands.h"
#include "core/analysis/report.h"
#include "core/analysis/step_json.h"
#include "core/ops/listing.h"
#include "core/rewrite/out_of_place.h"
#include "core/trace/printable.h"

namespace traceglass::cli {
namespace {

/// Writes a step at a time, so that a long trace needs no more memory than a short one.
void write_steps_json(const Trace& trace) {
    const ValueNames names(trace);
    std::cout << "{\"steps\":[";
    for (StepId step(0); step.index < trace.steps.size(); ++step.index) {
        std::cout << (step.index > 0 ? ",\n" : "\n") << json_text(step_json(trace, names, step));
    }
    std::cout << "\n]}\n";
}

}  // namespace

Status check(const Arguments& arguments) {
    const std::vector<Acceptance> accepted(arguments.ignored.begin(), arguments.ignored.end());
    const bool is_single = arguments.files.size() == 1;
    Status status = Status::NothingFound;
    std::vector<std::string> reports;
    for (const std::filesystem::path& path : arguments.files) {
        const TraceFile file(path);
        const Analysis analysis = analyze(file, accepted);
        const std::string title = is_single ? "" : fmt::format("== {}\n", printable(path.string()));
        reports.push_back(arguments.json ? report_json(file, analysis)
                                         : title + report_text(file, analysis));
        status = analysis.clean() ? status : Status::Found;
    }
    if (arguments.json) {
        std::cout << (is_single ? reports.front() : fmt::format("[{}]", fmt::join(reports, ",\n")))
                  << '\n';
    } else {
        std::cout << fmt::format("{}", fmt::join(reports, "\n"));
    }
    return status;
}

Status info(const Arguments& arguments) {
    const TraceFile file(arguments.file);
    const Analysis analysis = analyze(file);
    std::cout << (arguments.json ? info_json(file, analysis) + '\n' : info_text(file, analysis));
    return Status::NothingFound;
}

Status dump(const Arguments& arguments) {
    const TraceFile file(arguments.file);
    const OutOfPlace rewritten = arguments.out_of_place ? out_of_place(file.trace()) : OutOfPlace();
    const Trace& trace = arguments.out_of_place ? rewritten.trace : file.trace();
    if (arguments.json) {
        write_steps_json(trace);
    } else {
        write_listing(std::cout, trace);
    }
    for (const StepId step : rewritten.still_in_place) {
        std::cerr << "traceglass: step " << step.index
                  << " has no out-of-place form, and still writes\n";
    }
    return Status::NothingFound;
}

}  // namespace traceglass::cli
