// What the window remembers between runs.
#pragma once

#include <QSettings>
#include <QStringList>

#include "core/tensor/enum_names.h"
#include "views/theme/theme.h"

namespace traceglass {

inline constexpr auto kThemeNames = enum_names<Theme::Mode>("system", "light", "dark");

/// The path of a file in the user's cache folder. Throws if the folder cannot be made.
QString cachePath(const QString& name);

class Preferences {
public:
    /// Kept in the INI file at `path`.
    explicit Preferences(const QString& path) : settings_(path, QSettings::IniFormat) {}

    /// The latest first.
    QStringList recentFiles() const { return settings_.value("recent").toStringList(); }
    void addRecentFile(const QString& path);
    void clearRecentFiles() { settings_.remove("recent"); }

    Theme::Mode theme() const;
    void setTheme(Theme::Mode mode);

    QByteArray geometry() const { return settings_.value("geometry").toByteArray(); }
    void setGeometry(const QByteArray& geometry) { settings_.setValue("geometry", geometry); }

    QByteArray layout() const { return settings_.value("layout").toByteArray(); }
    void setLayout(const QByteArray& layout) { settings_.setValue("layout", layout); }

private:
    QSettings settings_;
};

}  // namespace traceglass
