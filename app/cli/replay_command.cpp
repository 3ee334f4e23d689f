// The command that runs a trace on the engine.
#include <algorithm>
#include <iostream>

#include "app/cli/commands.h"
#include "core/kernels/kernels.h"
#include "core/replay/replay_report.h"
#include "core/tensor/error.h"
#include "core/tensor/npy.h"

namespace traceglass::cli {
namespace {

namespace fs = std::filesystem;

/// Both a name and a path may hold `=`, so a name of the trace is looked for first.
std::pair<std::string, fs::path> split_setting(const Trace& trace, const std::string& setting) {
    std::size_t equals = setting.find('=');
    for (const Binding& binding : trace.bindings) {
        if (setting.starts_with(binding.name + '=')) {
            equals = binding.name.size();
        }
    }
    if (equals == std::string::npos) {
        throw Error("--set takes REF=FILE.npy, not {}", setting);
    }
    return {setting.substr(0, equals), setting.substr(equals + 1)};
}

fs::path output_path(const fs::path& folder, std::size_t position) {
    return folder / fmt::format("{}.npy", position);
}

void prepare_folder(const fs::path& folder, const Trace& trace,
                    const std::vector<fs::path>& inputs) {
    std::error_code error;
    fs::create_directories(folder, error);
    if (error) {
        throw Error("cannot create the folder {}: {}", folder.string(), error.message());
    }
    const auto count = std::ranges::count(trace.bindings, Role::Output, &Binding::role);
    for (std::int64_t position = 0; position < count; ++position) {
        for (const fs::path& input : inputs) {
            if (fs::equivalent(input, output_path(folder, position), error)) {
                throw Error(
                    "saving the outputs would overwrite the input {}; choose another folder",
                    input.string());
            }
        }
    }
}

}  // namespace

Status replay(const Arguments& arguments) {
    const TraceFile file(arguments.file);
    std::vector<Replacement> replacements;
    std::vector<fs::path> inputs;
    for (const std::string& setting : arguments.settings) {
        auto [ref, path] = split_setting(file.trace(), setting);
        replacements.push_back({std::move(ref), load_npy(path)});
        inputs.push_back(std::move(path));
    }
    if (!arguments.output.empty()) {
        prepare_folder(arguments.output, file.trace(), inputs);
    }
    if (arguments.threads > 0) {
        kernels::set_threads(arguments.threads);
    }

    const Replay result = traceglass::replay(file, replacements);
    for (std::size_t position = 0; !arguments.output.empty() && position < result.outputs.size();
         ++position) {
        const fs::path path = output_path(arguments.output, position);
        if (result.outputs[position].defined()) {
            save_npy(result.outputs[position], path);
        } else {
            std::cerr << fmt::format(
                "traceglass: output {} is unavailable, so {} was not written\n", position,
                path.string());
        }
    }
    std::cout << (arguments.json ? replay_json(file.trace(), result) + '\n'
                                 : replay_text(file.trace(), result));
    return result.clean() ? Status::NothingFound : Status::Found;
}

}  // namespace traceglass::cli
