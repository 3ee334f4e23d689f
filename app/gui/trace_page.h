// The panels of an open trace: the graph in the middle, and docks around it.
#pragma once

#include <QMainWindow>

#include "views/workspace/workspace.h"

namespace traceglass {

class GraphPanel;
class TensorPanel;

class TracePage : public QMainWindow {
public:
    explicit TracePage(Workspace& workspace);

    GraphPanel& graph() const { return *graph_; }
    TensorPanel& tensor() const { return *tensor_; }

    /// One for each dock, to show and hide it.
    QList<QAction*> dockActions() const;

    /// Puts the docks where they first were.
    void resetLayout();

    /// Empty until the docks have been given sizes.
    QByteArray saveLayout() const { return sized_ ? saveState() : QByteArray(); }

    /// The layout stays as it is if `state` is empty or out of date.
    void restoreLayout(const QByteArray& state);

    /// Gives the findings and the outputs the height that their rows need, within reason.
    void fitToDocument();

private:
    QDockWidget* makeDock(const QString& name, QWidget* panel);

    GraphPanel* graph_;
    TensorPanel* tensor_;
    QDockWidget* findings_;
    QDockWidget* outputs_;
    QDockWidget* steps_;
    QDockWidget* backtrace_;
    QDockWidget* source_;
    QDockWidget* tensorDock_;
    bool sized_ = false;
};

}  // namespace traceglass
