// The main window's menus and tool bar.
#include <QActionGroup>
#include <QApplication>
#include <QMenuBar>
#include <QMessageBox>
#include <QToolBar>
#include <QToolButton>

#include "app/gui/examples.h"
#include "app/gui/main_window.h"
#include "app/gui/trace_page.h"
#include "views/controls/appearance.h"
#include "views/controls/icons.h"
#include "views/graph/graph_panel.h"
#include "views/start/start_page.h"
#include "views/stepping/step_status.h"
#include "views/stepping/stepper.h"
#include "views/tensor/tensor_panel.h"

namespace traceglass {
namespace {

void addButtons(QToolBar& bar, const QList<QAction*>& actions, Qt::ToolButtonStyle style) {
    for (QAction* action : actions) {
        if (action->priority() == QAction::LowPriority) {
            continue;
        }
        action->setToolTip(QString("%1 (%2)").arg(
            action->text().remove('&'), action->shortcut().toString(QKeySequence::NativeText)));
        bar.addAction(action);
        static_cast<QToolButton*>(bar.widgetForAction(action))->setToolButtonStyle(style);
    }
}

}  // namespace

/// Returns the action that opens a trace.
QAction* MainWindow::addMenusAndToolBar() {
    QAction* openAction = addFileMenu();
    const QList<QAction*> view = addViewMenu();
    const QList<QAction*> go = addGoMenu();
    const QList<QAction*> step = addStepMenu();
    addHelpMenu();

    toolBar_ = addToolBar(tr("Tools"));
    toolBar_->setMovable(false);
    toolBar_->setIconSize({16, 16});
    addButtons(*toolBar_, {openAction}, Qt::ToolButtonTextBesideIcon);
    toolBar_->addSeparator();
    addButtons(*toolBar_, go, Qt::ToolButtonIconOnly);
    toolBar_->addSeparator();
    addButtons(*toolBar_, step, Qt::ToolButtonTextBesideIcon);
    toolBar_->addSeparator();
    toolBar_->addWidget(new StepStatus(workspace_));
    addButtons(*toolBar_, view, Qt::ToolButtonIconOnly);
    return openAction;
}

QAction* MainWindow::needingTrace(QAction* action) {
    connect(&workspace_, &Workspace::documentChanged, action,
            [this, action] { action->setEnabled(workspace_.document() != nullptr); });
    return action;
}

QAction* MainWindow::addFileMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&File"));
    QAction* openAction = menu->addAction(icon("open"), tr("&Open…"), QKeySequence::Open, this,
                                          &MainWindow::askToOpen);
    openAction->setIconText(tr("Open"));
    addRecentMenu(*menu);
    QMenu* examples = menu->addMenu(tr("Open E&xample"));
    examples->addActions(examples_->actions());
    examples->setEnabled(!examples->isEmpty());
    needingTrace(menu->addAction(tr("Open Out-of-&Place Form"), this, &MainWindow::openOutOfPlace));
    menu->addSeparator();
    needingTrace(menu->addAction(tr("Export &Graph…"), this, &MainWindow::askToExportGraph));
    menu->addAction(tracePage_->tensor().exportAction());
    menu->addSeparator();
    needingTrace(menu->addAction(tr("&Close Trace"), Qt::CTRL | Qt::Key_W, this,
                                 [this] { workspace_.setDocument(nullptr); }));
    menu->addAction(tr("&Quit"), Qt::CTRL | Qt::Key_Q, this, &QWidget::close);
    return openAction;
}

void MainWindow::addRecentMenu(QMenu& parent) {
    QMenu* menu = parent.addMenu(tr("Open &Recent"));
    connect(&parent, &QMenu::aboutToShow, this, [this, menu] {
        menu->clear();
        for (const QString& path : preferences_.recentFiles()) {
            menu->addAction(QString(path).replace('&', "&&"), this, [this, path] { open(path); });
        }
        menu->setEnabled(!menu->isEmpty());
        menu->addSeparator();
        menu->addAction(tr("&Clear"), this, [this] {
            preferences_.clearRecentFiles();
            startPage_->setRecentFiles({});
        });
    });
}

QList<QAction*> MainWindow::addViewMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&View"));
    const auto add = [&](const QString& iconName, const QString& text,
                         const QList<QKeySequence>& keys, void (GraphPanel::*command)()) {
        QAction* action = menu->addAction(icon(iconName), text, &graph(), command);
        action->setShortcuts(keys);
        return needingTrace(action);
    };
    const QList<QAction*> graphActions{
        add("expand", tr("&Expand All Scopes"), {Qt::CTRL | Qt::Key_E}, &GraphPanel::expandAll),
        add("collapse", tr("&Collapse All Scopes"), {Qt::CTRL | Qt::SHIFT | Qt::Key_E},
            &GraphPanel::collapseAll),
        add("zoom-out", tr("Zoom &Out"), {Qt::CTRL | Qt::Key_Minus}, &GraphPanel::zoomOut),
        add("zoom-in", tr("Zoom &In"), {Qt::CTRL | Qt::Key_Plus, Qt::CTRL | Qt::Key_Equal},
            &GraphPanel::zoomIn),
        add("fit", tr("&Fit the Graph"), {Qt::CTRL | Qt::Key_0}, &GraphPanel::fit),
    };
    menu->addSeparator();
    QMenu* panels = menu->addMenu(tr("&Panels"));
    needingTrace(panels->menuAction());
    panels->addActions(tracePage_->dockActions());
    panels->addSeparator();
    panels->addAction(tr("&Reset Layout"), tracePage_, &TracePage::resetLayout);
    addThemeMenu(*menu);
    return graphActions;
}

void MainWindow::addThemeMenu(QMenu& parent) {
    QMenu* menu = parent.addMenu(tr("&Theme"));
    auto* group = new QActionGroup(menu);
    const std::pair<Theme::Mode, QString> choices[] = {
        {Theme::Mode::System, tr("Follow the &System")},
        {Theme::Mode::Light, tr("&Light")},
        {Theme::Mode::Dark, tr("&Dark")}};
    for (const auto& [mode, text] : choices) {
        QAction* action = menu->addAction(text, this, [this, mode = mode] {
            preferences_.setTheme(mode);
            setAppearance(mode);
        });
        action->setActionGroup(group);
        action->setCheckable(true);
        action->setChecked(mode == theme().mode());
    }
}

QList<QAction*> MainWindow::addGoMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&Go"));
    QAction* back = menu->addAction(icon("back"), tr("&Previous Selection"), Qt::ALT | Qt::Key_Left,
                                    &workspace_, &Workspace::goBack);
    QAction* forward = menu->addAction(icon("forward"), tr("&Next Selection"),
                                       Qt::ALT | Qt::Key_Right, &workspace_, &Workspace::goForward);
    menu->addSeparator();
    QAction* finding = menu->addAction(tr("Next &Finding"), Qt::Key_F8, this, [this] {
        const Document& document = *workspace_.document();
        const auto count = std::ssize(document.analysis.findings);
        workspace_.select(
            Selection::ofFinding(document, (workspace_.selection().finding + 1) % count));
    });
    connect(&workspace_, &Workspace::selectionChanged, this, [this, back, forward, finding] {
        const auto& document = workspace_.document();
        back->setEnabled(workspace_.canGoBack());
        forward->setEnabled(workspace_.canGoForward());
        finding->setEnabled(document && !document->analysis.findings.empty());
    });
    return {back, forward};
}

QList<QAction*> MainWindow::addStepMenu() {
    const auto* stepper = new Stepper(workspace_, this);
    menuBar()->addMenu(tr("&Step"))->addActions(stepper->actions());
    return stepper->actions();
}

void MainWindow::addHelpMenu() {
    menuBar()->addMenu(tr("&Help"))->addAction(tr("&About Traceglass"), this, [this] {
        QMessageBox::about(
            this, tr("About Traceglass"),
            tr("<h3>Traceglass %1</h3>A visualizer and debugger for traces of tensor "
               "programs.<p>It uses Qt %2, Graphviz, SQLite and Eigen.")
                .arg(QApplication::applicationVersion(), qVersion()));
    });
}

}  // namespace traceglass
