// The colours and fonts of the window, in a light and a dark version.
#pragma once

#include <QColor>
#include <QFont>
#include <QObject>
#include <cstdint>

#include "core/analysis/finding.h"
#include "core/ops/labels.h"

namespace traceglass {

/// A colour with a meaning.
struct Tone {
    QColor text;  ///< Readable on `fill` and on every surface; also for lines and marks.
    QColor fill;  ///< A quiet background.
    QColor line;  ///< A border around `fill`.
};

struct Colors {
    QColor window;   ///< Behind the menus, the tool bar and the timeline.
    QColor surface;  ///< Panels, and boxes in the graph.
    QColor canvas;   ///< Behind the graph and the panels' titles.
    QColor sunken;   ///< Open scopes, and whatever is under the pointer.
    QColor border;
    QColor strongBorder;  ///< Around controls and boxes.
    QColor text;
    QColor mutedText;
    QColor faintText;  ///< Disabled text, and edges in the graph.
    QColor selection;  ///< Behind a selected row.
    Tone accent;
    Tone error;
    Tone warning;
    Tone success;
    QColor keyword;
    QColor string;
    QColor number;
    QColor negative;  ///< The ends of the scale of a heatmap.
    QColor positive;
    QColor nan;
    QColor infinity;
};

class Theme : public QObject {
    Q_OBJECT

public:
    enum class Mode : std::uint8_t { System, Light, Dark };

    /// Sets the application's palette and font, and signals `changed`.
    void setMode(Mode mode);

    Mode mode() const { return mode_; }
    bool isDark() const { return mode_ == Mode::System ? systemIsDark_ : mode_ == Mode::Dark; }
    const Colors& colors() const;
    QColor color(Category category) const;
    const Tone& tone(Severity severity) const;

    /// Sizes are in device-independent pixels.
    static QFont font(int size = 13, QFont::Weight weight = QFont::Normal);
    static QFont monospace(int size = 12);

signals:
    void changed();

private:
    friend Theme& theme();
    Theme();

    bool systemIsDark_;
    Mode mode_ = Mode::Light;
};

/// The application's one theme, which is light until its mode is set.
Theme& theme();

/// The colour `amount` of the way from `from` to `to`.
QColor blend(const QColor& from, const QColor& to, double amount);

}  // namespace traceglass
