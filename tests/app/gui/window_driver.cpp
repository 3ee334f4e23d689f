#include "tests/app/gui/window_driver.h"

#include <QAbstractButton>
#include <QAction>
#include <QApplication>
#include <QLineEdit>
#include <QTest>
#include <QTextEdit>
#include <QTimer>
#include <algorithm>

#include "core/tensor/error.h"

namespace traceglass {
namespace {

template <typename Object, typename Predicate>
Object& find(const QObject& root, const QString& name, Predicate matches) {
    const QList<Object*> objects = root.findChildren<Object*>();
    const auto found = std::ranges::find_if(objects, matches);
    if (found == objects.end()) {
        throw Error("the window has no \"{}\"", name.toStdString());
    }
    return **found;
}

bool isInView(const QAbstractItemView& view, const QModelIndex& index) {
    const QRect row = view.visualRect(index);
    return view.isVisible() && row.isValid() && row.top() >= 0 &&
           row.top() + std::min(row.height(), 24) <= view.viewport()->height();
}

}  // namespace

WindowDriver::WindowDriver(const QString& preferencesPath, QSize size)
    : preferences_(preferencesPath), window_(preferences_) {
    if (size.isValid()) {
        window_.resize(size);
    }
    window_.show();
    settle();
}

QWidget& WindowDriver::widget(const QString& name) const {
    return find<QWidget>(window_, name, [&](auto* each) { return each->accessibleName() == name; });
}

QAbstractItemView& WindowDriver::view(const QString& name) const {
    return dynamic_cast<QAbstractItemView&>(widget(name));
}

QString WindowDriver::text(const QString& name) const {
    const auto& label = dynamic_cast<QTextEdit&>(widget(name));
    return label.isVisible() ? label.toPlainText().simplified() : "";
}

QString WindowDriver::selectedRow(const QString& name) const {
    const QModelIndex index = view(name).selectionModel()->selectedIndexes().value(0);
    return isInView(view(name), index) ? index.data().toString() : "";
}

QStringList WindowDriver::markedLines(const QString& name) const {
    const QAbstractItemView& source = view(name);
    QStringList lines;
    for (int row = 0; row < source.model()->rowCount(); ++row) {
        const QModelIndex index = source.model()->index(row, 0);
        if (index.data(Qt::AccessibleDescriptionRole).isValid() && isInView(source, index)) {
            lines.append(index.data().toString().trimmed());
        }
    }
    return lines;
}

QStringList WindowDriver::elements() const {
    const QAbstractItemView& table = view("Elements");
    QStringList rows;
    for (int row = 0; row < table.model()->rowCount() && !table.visibleRegion().isEmpty(); ++row) {
        QStringList cells;
        for (int column = 0; column < table.model()->columnCount(); ++column) {
            const QString exact = table.model()->index(row, column).data(Qt::EditRole).toString();
            cells.append(exact.endsWith(".0") ? exact.chopped(2) : exact);
        }
        rows.append(cells.join(' '));
    }
    return rows;
}

void WindowDriver::open(const QString& path, const QString& ref) {
    window_.open(path, ref);
    settle();
}

void WindowDriver::press(const QKeySequence& keys) {
    QTest::keySequence(window_.focusWidget() ? window_.focusWidget() : &window_, keys);
    settle();
}

void WindowDriver::click(QWidget& target, QPoint point) {
    QTest::mouseClick(window_.windowHandle(), Qt::LeftButton, {}, target.mapTo(&window_, point));
    settle();
}

void WindowDriver::clickRow(const QString& name, const QString& row) {
    QAbstractItemView& list = view(name);
    const QModelIndex index = list.model()
                                  ->match(list.model()->index(0, 0), Qt::DisplayRole, row, 1,
                                          Qt::MatchContains | Qt::MatchRecursive)
                                  .value(0);
    if (!index.isValid()) {
        throw Error("\"{}\" has no row \"{}\"", name.toStdString(), row.toStdString());
    }
    list.scrollTo(index);
    click(*list.viewport(), list.visualRect(index).topLeft() + QPoint(40, 12));
}

void WindowDriver::clickLink(const QString& name, const QString& link) {
    const auto& label = dynamic_cast<QTextEdit&>(widget(name));
    QTextCursor cursor = label.document()->find(link);
    if (cursor.isNull()) {
        throw Error("\"{}\" has no link \"{}\"", name.toStdString(), link.toStdString());
    }
    cursor.setPosition(cursor.selectionStart() + 1);
    click(*label.viewport(), label.cursorRect(cursor).center());
}

void WindowDriver::clickButton(const QString& text) {
    auto& button = find<QAbstractButton>(
        window_, text, [&](auto* each) { return each->isVisible() && each->text() == text; });
    click(button, button.rect().center());
}

void WindowDriver::chooseFromMenu(const QString& text) {
    find<QAction>(window_, text, [&](auto* each) {
        return each->isEnabled() && each->text().remove('&') == text;
    }).trigger();
    settle();
}

void WindowDriver::type(const QString& name, const QString& text) {
    click(widget(name), widget(name).rect().center());
    press(QKeySequence::SelectAll);
    QTest::keyClicks(&widget(name), text);
    press(Qt::Key_Return);
}

void WindowDriver::withFileDialog(const QString& path, const std::function<void()>& action) {
    QTimer timer;
    QObject::connect(&timer, &QTimer::timeout, [&] {
        if (QWidget* dialog = QApplication::activeModalWidget()) {
            timer.stop();
            auto* name = dialog->findChild<QLineEdit*>("fileNameEdit");
            name->setText(path);
            QTest::keyClick(name, Qt::Key_Return);
        }
    });
    timer.start(5);
    action();
}

void WindowDriver::settle() {
    window_.activateWindow();
    int quietTurns = 0;
    const auto isQuiet = [&] {
        quietTurns = window_.isSettled() && window_.isActiveWindow() ? quietTurns + 1 : 0;
        return quietTurns >= 3;
    };
    if (!QTest::qWaitFor(isQuiet, 60'000)) {
        throw Error("the window does not settle");
    }
}

}  // namespace traceglass
