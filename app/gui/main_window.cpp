#include "app/gui/main_window.h"

#include <QCoreApplication>
#include <QDropEvent>
#include <QFileDialog>
#include <QMimeData>
#include <QStackedLayout>
#include <QTimer>
#include <QToolBar>
#include <QToolButton>
#include <utility>

#include "app/gui/examples.h"
#include "app/gui/trace_page.h"
#include "core/tensor/error.h"
#include "views/banner/banner.h"
#include "views/controls/icons.h"
#include "views/controls/markup.h"
#include "views/controls/output_path.h"
#include "views/graph/graph_panel.h"
#include "views/start/start_page.h"
#include "views/timeline/timeline.h"
#include "views/workspace/job.h"

namespace traceglass {
namespace {

struct Opened {
    std::shared_ptr<const Document> document;
    std::optional<Selection> selection;
    QString complaint;  ///< About the REF, which is no reason not to show the trace.
};

Opened readTrace(const QString& path, const QString& ref) {
    Opened opened{std::make_shared<const Document>(path.toStdString())};
    try {
        if (!ref.isEmpty()) {
            opened.selection = Selection::ofRef(*opened.document, ref.toStdString());
        }
    } catch (const Error& error) {
        opened.complaint = error.what();
    }
    return opened;
}

QString droppedPath(const QDropEvent& event) {
    const QList<QUrl> urls = event.mimeData()->urls();
    return urls.size() == 1 ? urls.first().toLocalFile() : QString();
}

QVBoxLayout* columnIn(QWidget* widget) {
    auto* column = new QVBoxLayout(widget);
    column->setContentsMargins({});
    column->setSpacing(0);
    return column;
}

}  // namespace

MainWindow::MainWindow(Preferences& preferences)
    : preferences_(preferences),
      opening_(new Job(this)),
      examples_(new Examples(this)),
      tracePage_(new TracePage(workspace_)),
      notice_(new Callout(Callout::Shape::Bar, tr("Message"))) {
    setAcceptDrops(true);
    setContextMenuPolicy(Qt::NoContextMenu);
    addPages(*addMenusAndToolBar());
    connect(&workspace_, &Workspace::problem, this, &MainWindow::showProblem);
    connect(opening_, &Job::failed, &workspace_, &Workspace::problem);
    connect(examples_, &Examples::failed, &workspace_, &Workspace::problem);
    connect(examples_, &Examples::recorded, this, [this](const QString& path) { open(path); });
    connect(&workspace_, &Workspace::documentChanged, this, &MainWindow::showDocument);
    workspace_.setDocument(nullptr);

    resize(1600, 1000);
    restoreGeometry(preferences.geometry());
    tracePage_->restoreLayout(preferences.layout());
}

// The panels refer to the workspace, which would otherwise go before them.
MainWindow::~MainWindow() {
    delete centralWidget();
}

GraphPanel& MainWindow::graph() const {
    return tracePage_->graph();
}

void MainWindow::addPages(QAction& openAction) {
    startPage_ = new StartPage(openAction, examples_->actions());
    connect(startPage_, &StartPage::fileChosen, this, [this](const QString& path) { open(path); });

    auto* trace = new QWidget;
    QVBoxLayout* column = columnIn(trace);
    column->addWidget(new Banner(workspace_));
    column->addWidget(tracePage_, 1);
    column->addWidget(new Timeline(workspace_));

    auto* dismiss = new QToolButton;
    dismiss->setObjectName("dismiss");
    dismiss->setDefaultAction(
        notice_->addAction(icon("close"), tr("Dismiss"), Qt::Key_Escape, notice_, &QWidget::hide));
    notice_->layout()->addWidget(dismiss);

    setCentralWidget(new QWidget);
    column = columnIn(centralWidget());
    column->addWidget(notice_);
    pages_ = new QStackedLayout;
    column->addLayout(pages_, 1);
    pages_->addWidget(startPage_);
    pages_->addWidget(trace);
}

void MainWindow::open(const QString& path, const QString& ref) {
    notice_->hide();
    if (!isVisible()) {
        // It would only flash by.
        startPage_->hide();
    }
    QTimer::singleShot(250, this, [this] {
        if (opening_->isPending()) {
            notice_->display(Severity::Note, "Reading the trace…");
        }
    });
    opening_->run([path, ref] { return readTrace(path, ref); },
                  [this, path](const Opened& result) {
                      notice_->hide();
                      preferences_.addRecentFile(path);
                      workspace_.setDocument(result.document, result.selection);
                      if (!result.complaint.isEmpty()) {
                          emit workspace_.problem(result.complaint);
                      }
                      emit opened();
                  });
}

void MainWindow::exportGraph(const QString& path) {
    refuseToOverwrite(*workspace_.document(), path);
    graph().exportTo(path);
}

bool MainWindow::isSettled() const {
    return !examples_->isRunning() && !Job::anyPending(*this) && graph().isSettled();
}

void MainWindow::askToOpen() {
    const QString folder = QFileInfo(preferences_.recentFiles().value(0)).path();
    const QString path = QFileDialog::getOpenFileName(this, tr("Open a Trace"), folder,
                                                      tr("Traces (*.tgtrace);;All files (*)"));
    if (!path.isEmpty()) {
        open(path);
    }
}

void MainWindow::askToExportGraph() {
    const QString path = askForOutputPath(
        this, tr("Export Graph"), QString::fromStdString(workspace_.document()->file.path().stem()),
        {"SVG (*.svg)", "PNG (*.png)", "PDF (*.pdf)", "Graphviz (*.dot)"});
    try {
        if (!path.isEmpty()) {
            exportGraph(path);
        }
    } catch (const Error& error) {
        emit workspace_.problem(error.what());
    }
}

void MainWindow::showDocument() {
    const auto& document = workspace_.document();
    setWindowFilePath(document ? QString::fromStdString(document->file.path()) : QString());
    toolBar_->setVisible(document != nullptr);
    pages_->setCurrentIndex(document ? 1 : 0);
    if (document) {
        // The page learns its size from the layouts around it.
        QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
        tracePage_->fitToDocument();
        graph().setFocus();
    } else {
        startPage_->setRecentFiles(preferences_.recentFiles());
    }
}

void MainWindow::showProblem(const QString& message) {
    pages_->currentWidget()->show();
    notice_->display(Severity::Error, markup::text(message.toStdString(), 600));
}

void MainWindow::closeEvent(QCloseEvent* /*event*/) {
    preferences_.setGeometry(saveGeometry());
    preferences_.setLayout(tracePage_->saveLayout());
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (!droppedPath(*event).isEmpty()) {
        event->setDropAction(Qt::CopyAction);
        event->accept();
    }
}

void MainWindow::dropEvent(QDropEvent* event) {
    event->setDropAction(Qt::CopyAction);
    event->accept();
    open(droppedPath(*event));
}

}  // namespace traceglass
