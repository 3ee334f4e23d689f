#include "app/gui/preferences.h"

#include <QDir>
#include <QFileInfo>
#include <QStandardPaths>

#include "core/tensor/error.h"

namespace traceglass {
namespace {

constexpr int kMostRecentFiles = 8;

}  // namespace

QString cachePath(const QString& name) {
    const QDir cache(QStandardPaths::writableLocation(QStandardPaths::CacheLocation));
    if (!cache.mkpath(".")) {
        throw Error("cannot create the folder {}", cache.path().toStdString());
    }
    return cache.filePath(name);
}

void Preferences::addRecentFile(const QString& path) {
    QStringList paths = recentFiles();
    paths.prepend(QFileInfo(path).absoluteFilePath());
    paths.removeDuplicates();
    settings_.setValue("recent", paths.mid(0, kMostRecentFiles));
}

Theme::Mode Preferences::theme() const {
    return kThemeNames.parse(settings_.value("theme").toString().toStdString())
        .value_or(Theme::Mode::System);
}

void Preferences::setTheme(Theme::Mode mode) {
    settings_.setValue("theme", QString::fromUtf8(kThemeNames[mode]));
}

}  // namespace traceglass
