// The example programs that lie beside this one, and the running of them.
#pragma once

#include <QList>
#include <QObject>

class QAction;
class QProcess;

namespace traceglass {

class Examples : public QObject {
    Q_OBJECT

public:
    explicit Examples(QObject* parent);

    /// One for each program that is installed. It records a trace in the user's cache folder.
    const QList<QAction*>& actions() const { return actions_; }

    bool isRunning() const;

signals:
    void recorded(const QString& path);
    void failed(const QString& message);

private:
    void run(const QString& program, const QString& name);

    QList<QAction*> actions_;
    QProcess* process_;
};

}  // namespace traceglass
