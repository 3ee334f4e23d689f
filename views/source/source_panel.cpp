#include "views/source/source_panel.h"

#include <QVBoxLayout>
#include <algorithm>
#include <filesystem>

#include "views/controls/panel_title.h"
#include "views/source/source_view.h"
#include "views/workspace/job.h"

namespace traceglass {
namespace {

QString fileName(const Frame& frame) {
    return QString::fromStdString(std::filesystem::path(frame.file).filename());
}

}  // namespace

SourcePanel::SourcePanel(Workspace& workspace)
    : workspace_(workspace),
      job_(new Job(this)),
      placeholder_(new QLabel),
      view_(new SourceView(tr("Source"))),
      causeView_(new SourceView(tr("Source of the cause"))),
      causeTitle_(new PanelTitle(*causeView_)) {
    placeholder_->setObjectName("placeholder");
    placeholder_->setTextFormat(Qt::PlainText);
    placeholder_->setAlignment(Qt::AlignTop);
    placeholder_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    causeTitle_->setProperty("inner", true);
    causeView_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(placeholder_, 1);
    layout->addWidget(view_, 1);
    layout->addWidget(causeTitle_);
    layout->addWidget(causeView_, 1);
    connect(&workspace, &Workspace::documentChanged, this, [this] { listings_.clear(); });
    connect(&workspace, &Workspace::frameChanged, this, &SourcePanel::load);
    connect(job_, &Job::failed, &workspace, &Workspace::problem);
}

void SourcePanel::resizeEvent(QResizeEvent* /*event*/) {
    showFrame();
}

FrameId SourcePanel::causeFrame() const {
    const int selected = workspace_.selection().finding;
    if (selected < 0) {
        return {};
    }
    const Trace& trace = workspace_.document()->trace();
    const Finding& finding = workspace_.document()->analysis.findings[selected];
    const FrameId line = trace.line_of(finding.step);
    return finding.cause && line == workspace_.frame() ? trace.line_of(finding.cause->step)
                                                       : FrameId();
}

void SourcePanel::load() {
    std::vector<std::string> missing;
    for (const FrameId frame : {workspace_.frame(), causeFrame()}) {
        if (frame && !listings_.contains(workspace_.document()->trace().frames[frame].file)) {
            missing.push_back(workspace_.document()->trace().frames[frame].file);
        }
    }
    job_->cancel();
    if (!missing.empty()) {
        job_->run(
            [document = workspace_.document(), missing] {
                Listings read;
                for (const std::string& file : missing) {
                    read[file] =
                        std::make_shared<Listing>(makeListing(document->file.source(file)));
                }
                return read;
            },
            [this](Listings read) {
                listings_.merge(read);
                showFrame();
            });
    }
    showFrame();
}

void SourcePanel::showFrame() {
    const FrameId frame = workspace_.frame();
    const QModelIndex line = fill(*view_, frame);
    view_->setVisible(line.isValid());
    placeholder_->setVisible(!line.isValid());
    if (frame) {
        const Frame& row = workspace_.document()->trace().frames[frame];
        const QString place = QString::fromStdString(short_location(row));
        setWindowTitle(tr("Source · %1").arg(fileName(row)));
        placeholder_->setText(
            job_->isPending() ? "" : tr("The trace does not hold the source of %1.").arg(place));
    } else {
        setWindowTitle(tr("Source"));
        placeholder_->setText(tr("The selection has no line of source."));
    }
    view_->keepInView(line, line);
    showCause(line);
}

void SourcePanel::showCause(const QModelIndex& line) {
    const FrameId frame = causeFrame();
    const QModelIndex cause = fill(*causeView_, frame);
    bool apart = cause.isValid();
    if (cause.isValid()) {
        const auto& frames = workspace_.document()->trace().frames;
        const int rowsNeeded = std::abs(line.row() - cause.row()) + 3;
        apart = !line.isValid() || frames[frame].file != frames[workspace_.frame()].file ||
                rowsNeeded * SourceView::kLineHeight > height();
        causeView_->setWindowTitle(tr("Cause · %1").arg(fileName(frames[frame])));
        causeView_->keepInView(cause, cause);
        view_->keepInView(line, apart ? line : cause);
    }
    causeTitle_->setVisible(apart);
    causeView_->setVisible(apart);
}

std::vector<LineMark> SourcePanel::marksIn(const std::string& file) const {
    const Document& document = *workspace_.document();
    const Trace& trace = document.trace();
    std::vector<LineMark> marks;
    const auto mark = [&](FrameId frame, std::optional<Severity> severity, std::string_view text,
                          std::string_view word) {
        if (frame && trace.frames[frame].file == file && trace.frames[frame].line > 0) {
            marks.push_back({trace.frames[frame].line, severity, QString::fromUtf8(text),
                             QString::fromUtf8(word)});
        }
    };
    if (const int selected = workspace_.selection().finding; selected >= 0) {
        const Finding& finding = document.analysis.findings[selected];
        mark(trace.line_of(finding.step), finding.severity, finding.message,
             kSeverityNames[finding.severity]);
        if (finding.cause) {
            mark(trace.line_of(finding.cause->step), Severity::Warning,
                 "cause: " + finding.cause->message, "cause");
        }
    }
    mark(workspace_.frame(), std::nullopt, "", "");
    return marks;
}

QModelIndex SourcePanel::fill(SourceView& view, FrameId frame) {
    const Frame* row = frame ? &workspace_.document()->trace().frames[frame] : nullptr;
    const auto listing = row ? listings_.find(row->file) : listings_.end();
    if (listing == listings_.end() || listing->second->empty()) {
        view.source().setListing(nullptr, {});
        return {};
    }
    view.source().setListing(listing->second, marksIn(row->file));
    return view.source().indexOf(row->line);
}

}  // namespace traceglass
