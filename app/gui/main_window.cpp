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
#include "core/rewrite/out_of_place.h"
#include "core/tensor/error.h"
#include "core/tensor/printing.h"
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

std::string describeOutOfPlace(const std::string& original, const std::vector<StepId>& writers) {
    const std::string html = "This is the out-of-place form of " + markup::text(original) + ". ";
    if (writers.empty()) {
        return html + "No step writes in place.";
    }
    return html + count_text(std::ssize(writers), "step") + " must still write in place, from " +
           markup::stepLink(writers.front(), fmt::format("step {}", writers.front().index)) +
           " on.";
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
      notice_(new Callout(Callout::Shape::Bar, tr("Message"), &workspace_)) {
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

/// Says what is being done, if it is still being done after a moment.
void MainWindow::announceOpening(const std::string& activity) {
    notice_->hide();
    QTimer::singleShot(250, this, [this, activity] {
        if (opening_->isPending()) {
            notice_->display(Severity::Note, activity);
        }
    });
}

void MainWindow::open(const QString& path, const QString& ref) {
    announceOpening("Reading the trace…");
    if (!isVisible()) {
        // It would only flash by.
        startPage_->hide();
    }

    opening_->run([path, ref] { return readTrace(path, ref); },
                  [this, path](const Opened& result) {
                      preferences_.addRecentFile(path);
                      workspace_.setDocument(result.document, result.selection);
                      if (!result.complaint.isEmpty()) {
                          emit workspace_.problem(result.complaint);
                      }
                      emit opened();
                  });
}

void MainWindow::openOutOfPlace() {
    if (opening_->isPending()) {
        return;
    }
    announceOpening("Making the out-of-place form…");
    opening_->run(
        [original = workspace_.document()] {
            // Always the same file, since each is as large as its trace.
            const std::string path = cachePath("out-of-place.tgtrace").toStdString();
            const std::vector<StepId> writers = save_out_of_place(original->file, path);
            return std::pair(std::make_shared<const Document>(path),
                             describeOutOfPlace(original->file.path().filename(), writers));
        },
        [this](const auto& result) {
            workspace_.setDocument(result.first);
            notice_->display(Severity::Note, result.second);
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
    notice_->hide();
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
