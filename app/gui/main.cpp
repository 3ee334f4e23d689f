// traceglass-gui: opens the window, or saves a picture of it or of its graph.
#include <QApplication>
#include <QSaveFile>
#include <QScreen>
#include <QStandardPaths>
#include <QTemporaryDir>
#include <QTimer>
#include <clocale>
#include <cstdio>
#include <exception>
#include <string_view>

#include "app/gui/command_line.h"
#include "app/gui/main_window.h"
#include "core/tensor/error.h"
#include "views/controls/appearance.h"
#include "views/controls/icons.h"
#include "views/controls/output_path.h"
#include "views/graph/graph_panel.h"

namespace traceglass {
namespace {

void openFile(MainWindow& window, const CommandLine& line) {
    if (line.expandAll) {
        QObject::connect(&window, &MainWindow::opened, &window.graph(), &GraphPanel::expandAll,
                         Qt::SingleShotConnection);
    }
    if (!line.file.isEmpty()) {
        window.open(line.file, line.ref);
    }
}

/// Runs the event loop until the window is fully drawn. Throws its first problem.
void settle(MainWindow& window) {
    QEventLoop loop;
    QString problem;
    QObject::connect(&window.workspace(), &Workspace::problem, &loop, [&](const QString& message) {
        problem = message;
        loop.quit();
    });
    // A change of layout can start more work, so one quiet turn of the loop is not enough.
    int quietTurns = 0;
    QTimer timer;
    QObject::connect(&timer, &QTimer::timeout, &loop, [&] {
        quietTurns = window.isSettled() ? quietTurns + 1 : 0;
        if (quietTurns == 3) {
            loop.quit();
        }
    });
    timer.start(2);
    loop.exec();
    if (!problem.isEmpty()) {
        throw Error("{}", problem.toStdString());
    }
}

void saveScreenshot(MainWindow& window, const QString& path) {
    if (const auto& document = window.workspace().document()) {
        refuseToOverwrite(*document, path);
    }
    QSaveFile file(path);
    if (!file.open(QIODevice::WriteOnly) || !window.grab().save(&file, "PNG") || !file.commit()) {
        throw Error("cannot write {}: {}", path.toStdString(), file.errorString().toStdString());
    }
}

int runBatch(const CommandLine& line, const QTemporaryDir& scratch) {
    Preferences preferences(scratch.filePath("window.ini"));
    setAppearance(line.theme.value_or(Theme::Mode::System));
    MainWindow window(preferences);
    window.setAttribute(Qt::WA_DontShowOnScreen);
    window.setFixedSize(line.size.value_or(QSize(1600, 1000)));
    openFile(window, line);
    window.show();
    settle(window);
    if (!line.graph.isEmpty()) {
        window.exportGraph(line.graph);
    }
    if (!line.screenshot.isEmpty()) {
        saveScreenshot(window, line.screenshot);
    }
    return 0;
}

int runWindow(const CommandLine& line) {
    Preferences preferences(QStandardPaths::writableLocation(QStandardPaths::AppConfigLocation) +
                            "/window.ini");
    setAppearance(line.theme.value_or(preferences.theme()));
    QApplication::setWindowIcon(applicationIcon());
    MainWindow window(preferences);
    const QSize fitting = window.size().boundedTo(window.screen()->availableSize());
    if (line.size) {
        window.setWindowState(Qt::WindowNoState);
    } else if (fitting != window.size()) {
        window.setWindowState(Qt::WindowMaximized);
    }
    window.resize(line.size.value_or(fitting));
    openFile(window, line);
    window.show();
    return QApplication::exec();
}

}  // namespace
}  // namespace traceglass

int main(int argc, char** argv) {
    using namespace traceglass;
    // From the C locale Qt switches to UTF-8 anyway, but with three lines on standard error.
    if (const char* locale = std::setlocale(LC_CTYPE, "");
        !locale || locale == std::string_view("C")) {
        qputenv("LC_ALL", "C.UTF-8");
    }
    try {
        QApplication::setApplicationVersion(TRACEGLASS_VERSION);
        const CommandLine line = CommandLine::parse(argc, argv);
        std::optional<QTemporaryDir> scratch;
        if (line.isBatch()) {
            qputenv("QT_QPA_PLATFORM", "offscreen");
            // Qt complains on standard error where there is no desktop session to provide one.
            qputenv("XDG_RUNTIME_DIR", scratch.emplace().path().toUtf8());
        }
        QApplication::setApplicationName("traceglass");
        QApplication::setApplicationDisplayName("Traceglass");
        const QApplication application(argc, argv);
        QApplication::setStyle("Fusion");
        return scratch ? runBatch(line, *scratch) : runWindow(line);
    } catch (const std::exception& error) {
        fmt::print(stderr, "traceglass-gui: {}\n", error.what());
        return 2;
    }
}
