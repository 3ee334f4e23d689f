// The arguments of traceglass-gui.
#pragma once

#include <QSize>
#include <QStringList>
#include <optional>

#include "views/theme/theme.h"

namespace traceglass {

struct CommandLine {
    /// Throws on a wrong argument. For `--help` and `--version` it prints and exits.
    static CommandLine parse(int argc, char** argv);

    /// Whether the program writes files and exits, with no window on the screen.
    bool isBatch() const { return !screenshot.isEmpty() || !graph.isEmpty(); }

    QString file;
    QString ref;
    bool expandAll = false;
    QString screenshot;
    QString graph;
    std::optional<QSize> size;
    std::optional<Theme::Mode> theme;
};

}  // namespace traceglass
