// The window: its menus and tool bar, and the start page or the open trace beneath them.
#pragma once

#include <QMainWindow>

#include "app/gui/preferences.h"
#include "views/workspace/workspace.h"

class QStackedLayout;

namespace traceglass {

class Callout;
class Examples;
class GraphPanel;
class Job;
class StartPage;
class TracePage;

class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    /// `preferences` must outlive the window.
    explicit MainWindow(Preferences& preferences);
    ~MainWindow() override;

    Workspace& workspace() { return workspace_; }
    GraphPanel& graph() const;

    /// Reads a trace in the background, and shows it with `ref` selected if that is not empty. On a
    /// failure the workspace signals `problem`, and what was open stays.
    void open(const QString& path, const QString& ref = {});

    /// Saves the graph in the format of the path's suffix. Throws if it cannot.
    void exportGraph(const QString& path);

    /// Whether no background work is left that would change what is shown.
    bool isSettled() const;

signals:
    void opened();

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    // In menus.cpp.
    QAction* addFileMenu();
    void addRecentMenu(QMenu& parent);
    QList<QAction*> addViewMenu();
    void addThemeMenu(QMenu& parent);
    QList<QAction*> addGoMenu();
    QList<QAction*> addStepMenu();
    void addHelpMenu();
    QAction* needingTrace(QAction* action);
    QAction* addMenusAndToolBar();

    void addPages(QAction& openAction);
    void announceOpening(const std::string& activity);
    void openOutOfPlace();
    void askToOpen();
    void askToExportGraph();
    void showDocument();
    void showProblem(const QString& message);

    Preferences& preferences_;
    Workspace workspace_;
    Job* opening_;
    Examples* examples_;
    TracePage* tracePage_;
    Callout* notice_;
    StartPage* startPage_ = nullptr;
    QStackedLayout* pages_ = nullptr;
    QToolBar* toolBar_ = nullptr;
};

}  // namespace traceglass
