// The command that opens the window, which is a program of its own so that this one needs no Qt.
#include <array>
#include <cstdlib>

#include <unistd.h>

#include "app/cli/commands.h"
#include "core/store/trace_file.h"
#include "core/tensor/error.h"

namespace traceglass::cli {

Status view(const Arguments& arguments) {
    std::string file;
    if (!arguments.file.empty()) {
        require_trace(arguments.file);
        file = std::filesystem::absolute(arguments.file).string();
    }
    const auto is_set = [](const char* name) {
        const char* value = std::getenv(name);
        return value != nullptr && *value != '\0';
    };
    if (!is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY") && !is_set("QT_QPA_PLATFORM")) {
        throw Error("there is no display for the window; `traceglass check` prints the findings");
    }

    std::string name = "traceglass-gui";
    std::array<char*, 3> words = {name.data(), file.empty() ? nullptr : file.data(), nullptr};
    execv(std::filesystem::canonical("/proc/self/exe").replace_filename(name).c_str(),
          words.data());
    execvp(name.c_str(), words.data());
    throw Error(
        "the window, traceglass-gui, is not on the PATH; `./dev run FILE` in a checkout of "
        "Traceglass builds and opens it");
}

}  // namespace traceglass::cli
