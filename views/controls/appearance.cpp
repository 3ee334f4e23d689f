#include "views/controls/appearance.h"

#include <QApplication>
#include <QResource>

namespace traceglass {

void setAppearance(Theme::Mode mode) {
    theme().setMode(mode);
    const Colors& colors = theme().colors();
    const std::pair<const char*, QColor> names[] = {
        {"@window", colors.window},       {"@surface", colors.surface},
        {"@canvas", colors.canvas},       {"@sunken", colors.sunken},
        {"@border", colors.border},       {"@strongBorder", colors.strongBorder},
        {"@text", colors.text},           {"@mutedText", colors.mutedText},
        {"@faintText", colors.faintText}, {"@selection", colors.selection},
        {"@accent", colors.accent.text},
    };
    QString sheet = QString::fromUtf8(QResource(":/window.qss").uncompressedData());
    for (const auto& [name, color] : names) {
        sheet.replace(name, color.name());
    }
    qApp->setStyleSheet(sheet);
}

}  // namespace traceglass
