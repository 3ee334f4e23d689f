// A real main window, and the ways in which a user reads it and acts on it.
#pragma once

#include <QAbstractItemView>
#include <QString>
#include <functional>

#include "app/gui/main_window.h"

namespace traceglass {

/// Widgets are found by their accessible names. Each action waits until the window has settled.
/// Whatever cannot be found or does not settle throws, which fails the test.
class WindowDriver {
public:
    explicit WindowDriver(const QString& preferencesPath, QSize size = {1366, 768});

    MainWindow& window() { return window_; }
    const Selection& selection() { return window_.workspace().selection(); }

    QWidget& widget(const QString& name) const;
    QAbstractItemView& view(const QString& name) const;

    /// The text of a label, with single spaces; empty if it is hidden.
    QString text(const QString& name) const;

    /// The selected row of a view; empty if there is none, or if it is scrolled out of sight.
    QString selectedRow(const QString& name) const;

    /// The marked lines that can be seen in a view of source, without their indentation.
    QStringList markedLines(const QString& name) const;

    /// The table of elements, a row to a string.
    QStringList elements() const;

    void open(const QString& path, const QString& ref = {});
    void press(const QKeySequence& keys);
    void click(QWidget& target, QPoint point);
    void clickRow(const QString& name, const QString& row);
    void clickLink(const QString& name, const QString& link);
    void clickButton(const QString& text);
    void chooseFromMenu(const QString& text);
    void type(const QString& name, const QString& text);

    /// Does `action`, and enters `path` in the file dialog that it opens.
    void withFileDialog(const QString& path, const std::function<void()>& action);

    void settle();

private:
    Preferences preferences_;
    MainWindow window_;
};

}  // namespace traceglass
