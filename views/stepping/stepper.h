// The commands that step through a trace, and the running again of the step that they reach.
#pragma once

#include <QList>
#include <QObject>

#include "views/stepping/moves.h"
#include "views/workspace/workspace.h"

class QAction;
class QKeySequence;

namespace traceglass {

class Job;

class Stepper : public QObject {
public:
    Stepper(Workspace& workspace, QObject* parent);

    /// For a menu, in order. Those of low priority are not meant for a tool bar.
    const QList<QAction*>& actions() const { return actions_; }

private:
    QAction* addAction(const QString& text, const QList<QKeySequence>& keys);
    QAction* addMove(Move move, const QString& text, const QList<QKeySequence>& keys);
    void addRunToSelection();
    void replay();

    Workspace& workspace_;
    Job* job_;
    QList<QAction*> actions_;
};

}  // namespace traceglass
