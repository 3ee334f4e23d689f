#include "app/gui/command_line.h"

#include <QCommandLineParser>
#include <QRegularExpression>

#include "app/gui/preferences.h"
#include "core/tensor/error.h"

namespace traceglass {
namespace {

QSize parseSize(const QString& text) {
    constexpr QSize kSmallest(800, 600);
    constexpr QSize kLargest(8192, 8192);
    const auto match = QRegularExpression(R"(^(\d+)[x×](\d+)$)").match(text);
    const QSize size(match.captured(1).toInt(), match.captured(2).toInt());
    if (size.expandedTo(kSmallest).boundedTo(kLargest) != size) {
        throw Error("--size takes WxH from {}x{} to {}x{}, not \"{}\"", kSmallest.width(),
                    kSmallest.height(), kLargest.width(), kLargest.height(), text.toStdString());
    }
    return size;
}

void declare(QCommandLineParser& parser) {
    parser.setApplicationDescription(
        "Shows a trace of a tensor program, or saves a picture of it.");
    parser.addPositionalArgument("FILE", "A .tgtrace file.", "[FILE]");
    parser.addOptions({
        {{"h", "help"}, "Print this help."},
        {"version", "Print the version."},
        {"select", "Open on a tensor: a name such as out[1], or an id such as %12.", "REF"},
        {"expand-all", "Open every scope in the graph."},
        {"screenshot", "Save the window once it is fully drawn, and exit.", "OUT.png"},
        {"export", "Save the graph as .svg, .png, .pdf or .dot, and exit.", "OUT.svg"},
        {"size", "The size of the window. A screenshot is 1600x1000 by default.", "WxH"},
        {"theme", "light, dark or system.", "THEME"},
    });
}

}  // namespace

CommandLine CommandLine::parse(int argc, char** argv) {
    // An application without a GUI, so that neither help nor an error needs a display.
    const QCoreApplication application(argc, argv);
    QCommandLineParser parser;
    declare(parser);
    if (!parser.parse(QCoreApplication::arguments())) {
        throw Error("{}", parser.errorText().toStdString());
    }
    if (parser.isSet("help")) {
        parser.showHelp();
    }
    if (parser.isSet("version")) {
        parser.showVersion();
    }
    const QStringList files = parser.positionalArguments();
    if (files.size() > 1) {
        throw Error("expected one FILE, not {}", files.size());
    }
    for (const char* option : {"select", "screenshot", "export"}) {
        if (parser.isSet(option) && parser.value(option).isEmpty()) {
            throw Error("the value of --{} is empty", option);
        }
    }
    CommandLine line{files.value(0), parser.value("select"), parser.isSet("expand-all"),
                     parser.value("screenshot"), parser.value("export")};
    for (const char* option : {"select", "expand-all", "export"}) {
        if (parser.isSet(option) && line.file.isEmpty()) {
            throw Error("--{} needs a FILE", option);
        }
    }
    if (parser.isSet("screenshot") && !line.screenshot.endsWith(".png", Qt::CaseInsensitive)) {
        throw Error("a screenshot's name must end in .png: {}", line.screenshot.toStdString());
    }
    if (parser.isSet("size")) {
        line.size = parseSize(parser.value("size"));
    }
    if (parser.isSet("theme")) {
        const std::string name = parser.value("theme").toStdString();
        line.theme = kThemeNames.parse(name);
        if (!line.theme) {
            throw Error("--theme takes light, dark or system, not \"{}\"", name);
        }
    }
    return line;
}

}  // namespace traceglass
