// What the window shows while no trace is open.
#pragma once

#include <QStringList>
#include <QWidget>

class QStandardItemModel;

namespace traceglass {

class RowView;

class StartPage : public QWidget {
    Q_OBJECT

public:
    /// Each action has a text, and a status tip that describes it.
    StartPage(QAction& open, const QList<QAction*>& examples);

    void setRecentFiles(const QStringList& paths);

signals:
    void fileChosen(const QString& path);

private:
    QStandardItemModel* recent_;
    RowView* recentView_;
};

}  // namespace traceglass
