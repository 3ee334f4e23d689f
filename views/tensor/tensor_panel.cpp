#include "views/tensor/tensor_panel.h"

#include <QAction>
#include <QRegularExpression>
#include <QVBoxLayout>
#include <algorithm>
#include <utility>

#include "core/tensor/npy.h"
#include "views/controls/callout.h"
#include "views/controls/icons.h"
#include "views/controls/markup.h"
#include "views/controls/output_path.h"
#include "views/controls/rich_text.h"
#include "views/tensor/contents_view.h"
#include "views/workspace/job.h"

namespace traceglass {

TensorPanel::TensorPanel(Workspace& workspace)
    : workspace_(workspace),
      loading_(new Job(this)),
      export_(new QAction(icon("export"), tr("Export &Tensor…"), this)),
      call_(new RichText(tr("Selected step or scope"), &workspace)),
      error_(new Callout(Callout::Shape::Box, tr("Error of the step"))),
      divider_(new QFrame),
      value_(new RichText(tr("Selected tensor"), &workspace)),
      contents_(new ContentsView(*export_)) {
    setWindowTitle(tr("Tensor"));
    setAccessibleName(tr("Tensor"));
    setFrameShape(NoFrame);
    setFocusPolicy(Qt::NoFocus);
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setMinimumWidth(300);
    divider_->setObjectName("divider");
    divider_->setFixedHeight(1);
    auto* sheet = new QWidget;
    sheet->setObjectName("sheet");
    auto* column = new QVBoxLayout(sheet);
    column->setContentsMargins(14, 12, 14, 8);
    column->setSpacing(10);
    column->addWidget(call_);
    column->addWidget(error_);
    column->addWidget(divider_);
    column->addWidget(value_);
    column->addWidget(contents_, 1);
    setWidget(sheet);

    export_->setIconText(tr("Export .npy"));
    export_->setEnabled(false);
    patience_.setSingleShot(true);
    patience_.setInterval(80);
    connect(export_, &QAction::triggered, this, &TensorPanel::exportTensor);
    connect(&patience_, &QTimer::timeout, this, [this] { display({.absence = "Reading…"}); });
    connect(loading_, &Job::failed, this, [this](const QString& message) {
        display({.absence = "Its elements cannot be read: " + message.toStdString()});
    });
    connect(&workspace, &Workspace::documentChanged, this, [this] { display({}); });
    connect(&workspace, &Workspace::selectionChanged, this, &TensorPanel::load);
    connect(&workspace, &Workspace::replayedChanged, this, [this] {
        if (reexecuted().defined()) {
            load();
        }
    });
}

Tensor TensorPanel::reexecuted() const {
    const Selection& selection = workspace_.selection();
    const auto& replayed = workspace_.replayed();
    if (!replayed || replayed->outcome != Outcome::Computed ||
        selection.kind != Selection::Kind::Step || selection.step != workspace_.currentStep()) {
        return {};
    }
    const auto results = workspace_.document()->trace().results(selection.step);
    const std::size_t position = std::ranges::find(results, selection.value) - results.begin();
    return position < replayed->results.size() ? replayed->results[position] : Tensor();
}

void TensorPanel::load() {
    const ValueId value = workspace_.selection().value;
    if (!value) {
        loading_->cancel();
        display({});
        return;
    }
    const Tensor fresh = reexecuted();
    ElementSource source = ElementSource::Recorded;
    if (fresh.defined()) {
        source =
            workspace_.replayed()->mismatch ? ElementSource::Differing : ElementSource::Reexecuted;
    }
    export_->setEnabled(false);
    if (!patience_.isActive()) {
        patience_.start();
    }
    loading_->run(
        [document = workspace_.document(), value, fresh] {
            return fresh.defined() ? contentsOf(fresh) : readContents(document->file, value);
        },
        [this, source](Contents contents) {
            const bool absent = !contents.tensor.defined();
            display(std::move(contents), absent ? ElementSource::Absent : source);
        });
}

void TensorPanel::display(Contents contents, ElementSource source) {
    using namespace markup;
    const Document* document = workspace_.document().get();
    const Selection& selection = workspace_.selection();
    patience_.stop();

    const std::string call = document ? describeCall(*document, selection) : "";
    call_->setMarkup(call);
    call_->setVisible(!call.empty());
    divider_->setVisible(!call.empty());
    if (selection.kind == Selection::Kind::Step &&
        !document->trace().call(selection.step).error.empty()) {
        error_->display(Severity::Error,
                        styled("small", text(document->trace().call(selection.step).error)));
    } else {
        error_->hide();
    }

    value_->setMarkup(selection.value ? describeValue(*document, selection, source)
                                      : styled("muted", "The selection has no tensor."));
    export_->setEnabled(contents.tensor.defined());
    contents_->setContents(
        std::move(contents),
        selection.value ? document->trace().window(selection.value).dtype : ScalarType::Unknown);
    if (selection.finding >= 0 && contents_->tensor().defined()) {
        const Finding& finding = document->analysis.findings[selection.finding];
        if (finding.element && finding.value == selection.value) {
            contents_->showElement(*finding.element);
        }
    }
}

void TensorPanel::exportTensor() {
    const auto document = workspace_.document();
    const Tensor tensor = contents_->tensor();
    const QString name = QString::fromStdString(document->names.name(workspace_.selection().value))
                             .replace('%', "value ")
                             .split(QRegularExpression(R"(\W+)"), Qt::SkipEmptyParts)
                             .join('_');
    const QString path =
        askForOutputPath(this, tr("Export Tensor"), name, {tr("NumPy array (*.npy)")});
    if (!path.isEmpty()) {
        // Each export has a job of its own, since a later one must not replace an earlier.
        auto* saving = new Job(this);
        connect(saving, &Job::failed, &workspace_, &Workspace::problem);
        connect(saving, &Job::finished, saving, &QObject::deleteLater);
        saving->run(
            [document, tensor, path] {
                refuseToOverwrite(*document, path);
                save_npy(tensor, path.toStdString());
                return true;
            },
            [](bool /*saved*/) {});
    }
}

}  // namespace traceglass
