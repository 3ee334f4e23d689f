#include "app/gui/trace_page.h"

#include <QAction>
#include <QDockWidget>
#include <QLayout>
#include <algorithm>
#include <utility>

#include "views/backtrace/backtrace_panel.h"
#include "views/controls/panel_title.h"
#include "views/findings/findings_panel.h"
#include "views/graph/graph_panel.h"
#include "views/outputs/outputs_panel.h"
#include "views/source/source_panel.h"
#include "views/steps/steps_panel.h"
#include "views/tensor/tensor_panel.h"

namespace traceglass {

TracePage::TracePage(Workspace& workspace)
    : graph_(new GraphPanel(workspace)),
      tensor_(new TensorPanel(workspace)),
      findings_(makeDock(tr("Findings"), new FindingsPanel(workspace))),
      outputs_(makeDock(tr("Outputs"), new OutputsPanel(workspace))),
      steps_(makeDock(tr("Steps"), new StepsPanel(workspace))),
      backtrace_(makeDock(tr("Backtrace"), new BacktracePanel(workspace))),
      source_(makeDock(tr("Source"), new SourcePanel(workspace))),
      tensorDock_(makeDock(tr("Tensor"), tensor_)) {
    setWindowFlags(Qt::Widget);
    setDockOptions(AllowNestedDocks);
    setCentralWidget(graph_);
    setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
    setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
    resetLayout();
}

QDockWidget* TracePage::makeDock(const QString& name, QWidget* panel) {
    auto* dock = new QDockWidget(name, this);
    dock->setObjectName(name);
    dock->setWidget(panel);
    dock->setTitleBarWidget(new PanelTitle(*panel));
    dock->setFeatures(QDockWidget::DockWidgetMovable | QDockWidget::DockWidgetClosable);
    return dock;
}

QList<QAction*> TracePage::dockActions() const {
    QList<QAction*> actions;
    for (const QDockWidget* dock : findChildren<QDockWidget*>()) {
        actions.append(dock->toggleViewAction());
    }
    return actions;
}

void TracePage::resetLayout() {
    addDockWidget(Qt::LeftDockWidgetArea, findings_);
    addDockWidget(Qt::LeftDockWidgetArea, outputs_);
    addDockWidget(Qt::LeftDockWidgetArea, steps_);
    addDockWidget(Qt::BottomDockWidgetArea, backtrace_);
    addDockWidget(Qt::BottomDockWidgetArea, source_);
    addDockWidget(Qt::RightDockWidgetArea, tensorDock_);
    for (QDockWidget* dock : findChildren<QDockWidget*>()) {
        dock->show();
    }
    sized_ = false;
    if (isVisible()) {
        fitToDocument();
    }
}

void TracePage::restoreLayout(const QByteArray& state) {
    sized_ = restoreState(state);
}

void TracePage::fitToDocument() {
    layout()->activate();
    if (!std::exchange(sized_, true)) {
        const int left = std::clamp(width() / 5, 280, 360);
        const int right = std::clamp(width() * 24 / 100, 330, 460);
        resizeDocks({steps_, tensorDock_}, {left, right}, Qt::Horizontal);
        resizeDocks({source_}, {std::clamp(height() * 27 / 100, 190, 300)}, Qt::Vertical);
        layout()->activate();
        const int middle = width() - left - right;
        resizeDocks({backtrace_, source_}, {middle / 3, middle * 2 / 3}, Qt::Horizontal);
        layout()->activate();
    }
    const auto wanted = [this](const QDockWidget* dock, int percent) {
        return dock->titleBarWidget()->height() +
               std::min(dock->widget()->sizeHint().height(), height() * percent / 100);
    };
    const int findings = wanted(findings_, 42);
    const int outputs = wanted(outputs_, 18);
    resizeDocks({findings_, outputs_, steps_},
                {findings, outputs, height() - findings - outputs - 2}, Qt::Vertical);
    layout()->activate();
}

}  // namespace traceglass
