// The command line: its grammar, and the one place where errors become messages.
#include <iostream>

#include <CLI/CLI.hpp>

#include "app/cli/commands.h"
#include "core/trace/printable.h"

namespace traceglass::cli {
namespace {

using Command = Status (*)(const Arguments&);

/// Declares all commands. Parsing leaves the one that was named in `chosen`.
void declare(CLI::App& app, Arguments& arguments, Command& chosen) {
    const auto add = [&](const char* name, Command command, const char* description) {
        CLI::App* sub = app.add_subcommand(name, description);
        sub->callback([&chosen, command] { chosen = command; });
        if (command == check) {
            sub->add_option("FILE", arguments.files, "The traces")->required();
        } else {
            sub->add_option("FILE", arguments.file, "The trace")->required(command != view);
        }
        if (command != view) {
            sub->add_flag("--json", arguments.json, "Print JSON");
        }
        return sub;
    };
    add("check", check, "Print verdicts and findings")
        ->add_option("--ignore", arguments.ignored, "Accept a finding; may be repeated")
        ->type_name("KIND[:FILE[:LINE]]")
        ->allow_extra_args(false);
    add("info", info, "Print a summary");
    add("dump", dump, "Print the steps")
        ->add_flag("--out-of-place", arguments.out_of_place, "Show the form that writes nothing");

    CLI::App* one = add("tensor", tensor, "Print or export a tensor");
    one->add_option("REF", arguments.ref, "A name such as x or out[1], or an id such as %12")
        ->required();
    one->add_option("-o,--output", arguments.output, "Save it as a .npy file")
        ->type_name("OUT.npy");

    CLI::App* run = add("replay", replay, "Run the trace on the embedded engine");
    run->add_option("--set", arguments.settings, "Replace a value; may be repeated")
        ->type_name("REF=IN.npy")
        ->allow_extra_args(false);
    run->add_option("--save-outputs", arguments.output, "Save the outputs as 0.npy, 1.npy, ...")
        ->type_name("DIR");
    run->add_option("--threads", arguments.threads, "How many threads compute")
        ->check(CLI::Range(1, 1024));

    add("view", view, "Open the window; the same as `traceglass FILE`");
}

/// `traceglass FILE` means `traceglass view FILE`. A word that cannot be a file is a mistyped
/// command.
bool starts_with_file(const CLI::App& app, const std::vector<std::string>& words) {
    const std::string& first = words.front();
    const auto is_named = [&](const CLI::App* sub) { return sub->check_name(first); };
    if (first.starts_with('-') || !app.get_subcommands(is_named).empty()) {
        return false;
    }
    std::error_code ignored;
    if (first.find_first_of("./") == std::string::npos &&
        !std::filesystem::exists(first, ignored)) {
        throw CLI::ValidationError(first + " is neither a command nor a file");
    }
    return true;
}

Status run(std::vector<std::string> words) {
    CLI::App app("Finds what is wrong in a trace of a tensor program.", "traceglass");
    app.footer("Exit status: 0 if nothing was found, 1 for findings or differences, 2 on failure.");
    app.set_version_flag("--version", "traceglass " TRACEGLASS_VERSION);
    app.require_subcommand(1);
    Arguments arguments;
    Command chosen = nullptr;
    declare(app, arguments, chosen);
    try {
        if (!words.empty() && starts_with_file(app, words)) {
            words.insert(words.begin(), "view");
        }
        app.parse(std::vector(words.rbegin(), words.rend()));
    } catch (const CLI::Success& request) {
        app.exit(request);
        return Status::NothingFound;
    } catch (const CLI::ParseError& error) {
        throw std::runtime_error(std::string(error.what()) + "; see traceglass --help");
    }
    const Status status = chosen(arguments);
    if (!std::cout.flush()) {
        throw std::runtime_error("cannot write to standard output");
    }
    return status;
}

}  // namespace
}  // namespace traceglass::cli

int main(int argc, char** argv) {
    using traceglass::cli::Status;
    std::ios::sync_with_stdio(false);
    try {
        return static_cast<int>(traceglass::cli::run({argv + 1, argv + argc}));
    } catch (const std::exception& error) {
        std::cerr << "traceglass: " << traceglass::printable(error.what()) << '\n';
        return static_cast<int>(Status::Failed);
    }
}
