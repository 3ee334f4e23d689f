#include "views/theme/theme.h"

#include <QApplication>
#include <QPalette>
#include <algorithm>
#include <cmath>

namespace traceglass {
namespace {

const Colors kLight{
    .window = 0xf3f4f6,
    .surface = 0xffffff,
    .canvas = 0xf9fafb,
    .sunken = 0xeef1f5,
    .border = 0xe1e4e9,
    .strongBorder = 0xcbd1d9,
    .text = 0x1b2230,
    .mutedText = 0x5f6b7c,
    .faintText = 0x939cab,
    .selection = 0xe6eefe,
    .accent = {0x1f5fdb, 0xe1ecfe, 0x8fb5f7},
    .error = {0xc81e1e, 0xfef1f1, 0xf5b9b9},
    .warning = {0xb25409, 0xfff6e3, 0xf1cf8e},
    .success = {0x15773c, 0xe9f7ee, 0x96d5ac},
    .keyword = 0x7c3aed,
    .string = 0x15773c,
    .number = 0x0e7490,
    .negative = 0x3173b5,
    .positive = 0xd9602f,
    .nan = 0xd61fd6,
    .infinity = 0x12a150,
};

const Colors kDark{
    .window = 0x15181e,
    .surface = 0x1e222a,
    .canvas = 0x191c23,
    .sunken = 0x272c36,
    .border = 0x2e343f,
    .strongBorder = 0x444c5a,
    .text = 0xe4e8ee,
    .mutedText = 0x9ca6b5,
    .faintText = 0x6d7787,
    .selection = 0x25344f,
    .accent = {0x78aaff, 0x1f3150, 0x3d63a6},
    .error = {0xff8080, 0x3a2126, 0x74363c},
    .warning = {0xf2b455, 0x382e1c, 0x725a28},
    .success = {0x68d391, 0x1b3227, 0x326a49},
    .keyword = 0xc3a1ff,
    .string = 0x8fd9a4,
    .number = 0x6cd0e6,
    .negative = 0x4f9df0,
    .positive = 0xf58549,
    .nan = 0xf55df5,
    .infinity = 0x3ddc84,
};

QRgb categoryColor(Category category) {
    switch (category) {
    case Category::Linear:
        return 0x2f6fde;
    case Category::Attention:
        return 0xc0409a;
    case Category::Normalization:
        return 0x2e9468;
    case Category::Activation:
        return 0xe0703a;
    case Category::Pooling:
        return 0x6f9a1f;
    case Category::Reduction:
        return 0x0f8fa3;
    case Category::Indexing:
        return 0x7c55c9;
    case Category::Movement:
        return 0x97a1b0;
    case Category::Factory:
        return 0x9a7448;
    case Category::Escape:
        return 0xd98a06;
    case Category::Arithmetic:
        break;
    }
    return 0x56688a;
}

QPalette paletteOf(const Colors& colors) {
    QPalette palette(colors.surface, colors.window);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText,
                            QPalette::HighlightedText, QPalette::ToolTipText}) {
        palette.setColor(role, colors.text);
        palette.setColor(QPalette::Disabled, role, colors.faintText);
    }
    palette.setColor(QPalette::Base, colors.surface);
    palette.setColor(QPalette::AlternateBase, colors.canvas);
    palette.setColor(QPalette::ToolTipBase, colors.surface);
    palette.setColor(QPalette::PlaceholderText, colors.mutedText);
    palette.setColor(QPalette::Highlight, colors.selection);
    palette.setColor(QPalette::Link, colors.accent.text);
    palette.setColor(QPalette::LinkVisited, colors.accent.text);
    return palette;
}

}  // namespace

Theme::Theme() {
    const QPalette system = QApplication::palette();
    systemIsDark_ = system.window().color().lightness() < system.text().color().lightness();
}

void Theme::setMode(Mode mode) {
    mode_ = mode;
    QApplication::setPalette(paletteOf(colors()));
    QApplication::setFont(font());
    emit changed();
}

const Colors& Theme::colors() const {
    return isDark() ? kDark : kLight;
}

QColor Theme::color(Category category) const {
    return blend(categoryColor(category), Qt::white, isDark() ? 0.25 : 0);
}

const Tone& Theme::tone(Severity severity) const {
    switch (severity) {
    case Severity::Error:
        return colors().error;
    case Severity::Warning:
        return colors().warning;
    case Severity::Note:
        break;
    }
    return colors().accent;
}

QFont Theme::font(int size, QFont::Weight weight) {
    QFont font(QStringList{"Inter", "sans-serif"});
    font.setPixelSize(size);
    font.setWeight(weight);
    return font;
}

QFont Theme::monospace(int size) {
    QFont font(QStringList{"JetBrains Mono NL", "JetBrains Mono", "monospace"});
    font.setStyleHint(QFont::Monospace);
    font.setPixelSize(size);
    return font;
}

Theme& theme() {
    static Theme instance;
    return instance;
}

QColor blend(const QColor& from, const QColor& to, double amount) {
    const auto mix = [part = std::clamp(amount, 0.0, 1.0)](int a, int b) {
        return static_cast<int>(std::lround(std::lerp(a, b, part)));
    };
    return {mix(from.red(), to.red()), mix(from.green(), to.green()), mix(from.blue(), to.blue())};
}

}  // namespace traceglass
