#include "views/tensor/contents_view.h"

#include <QToolButton>
#include <QVBoxLayout>
#include <algorithm>
#include <utility>

#include "core/tensor/printing.h"
#include "views/controls/callout.h"
#include "views/controls/markup.h"
#include "views/controls/rich_text.h"
#include "views/tensor/cells_view.h"
#include "views/tensor/descriptions.h"
#include "views/tensor/heatmap.h"
#include "views/tensor/histogram_view.h"
#include "views/tensor/slice_control.h"

namespace traceglass {
namespace {

QWidget* buttonFor(QAction& action) {
    auto* button = new QToolButton;
    button->setDefaultAction(&action);
    button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    return button;
}

/// The length of the longest text among the extremes and the cells that are first seen.
int lettersNeeded(const CellsModel& cells, const Statistics& statistics) {
    constexpr int kSample = 24;
    qsizetype letters = 1;
    for (int row = 0; row < std::min(cells.rowCount(), kSample); ++row) {
        for (int column = 0; column < std::min(cells.columnCount(), kSample); ++column) {
            letters = std::max(letters, cells.index(row, column).data().toString().size());
        }
    }
    for (const double extreme : {statistics.min, statistics.max}) {
        letters = std::max<qsizetype>(letters, is_floating(cells.plane().dtype())
                                                   ? std::ssize(short_text(extreme))
                                                   : QString::number(extreme, 'f', 0).size());
    }
    return static_cast<int>(letters);
}

}  // namespace

ContentsView::ContentsView(QAction& exportAction)
    : statistics_(new RichText(tr("Statistics"))),
      absence_(new Callout(Callout::Shape::Box, tr("Why there are no elements"))),
      histogram_(new HistogramView),
      slice_(new SliceControl(buttonFor(exportAction))),
      cells_(new CellsModel(this)),
      table_(new CellsView(*cells_)),
      heatmap_(new Heatmap(*cells_, *table_->selectionModel())),
      readout_(new RichText(tr("Element at the cursor"))) {
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(9);
    column->addWidget(statistics_);
    column->addWidget(absence_);
    column->addWidget(histogram_);
    column->addWidget(slice_);
    column->addWidget(heatmap_, 1);
    column->addWidget(readout_);
    column->addWidget(table_, 1);
    column->addStretch();
    connect(slice_, &SliceControl::changed, this, [this] { showSlice(true); });
    connect(table_->selectionModel(), &QItemSelectionModel::currentChanged, this,
            &ContentsView::showCursor);
    setContents({}, ScalarType::Unknown);
}

void ContentsView::setContents(Contents contents, ScalarType dtype) {
    contents_ = std::move(contents);
    const std::int64_t elements = tensor().defined() ? tensor().numel() : 0;
    statistics_->setVisible(contents_.statistics.has_value());
    if (elements == 1) {
        statistics_->setMarkup(describeSoleElement(tensor()));
    } else if (contents_.statistics) {
        statistics_->setMarkup(describeStatistics(*contents_.statistics, dtype));
    }
    if (contents_.absence.empty()) {
        absence_->hide();
    } else {
        absence_->display(Severity::Note, markup::styled("small", markup::text(contents_.absence)));
    }
    histogram_->setContents(contents_);
    slice_->setVisible(elements > 0);
    readout_->setVisible(elements > 1);
    heatmap_->setVisible(elements > 1);
    table_->setVisible(elements > 1);
    showSlice(elements > 0 && slice_->setSizes(tensor().sizes()));
}

void ContentsView::showElement(const Dims& index) {
    slice_->moveTo(index);
    showSlice(false);
    const TensorSlice& slice = slice_->slice();
    const auto along = [&](int dim) { return dim < 0 ? 0 : index[dim] - slice.axes[dim].start; };
    table_->setCurrentIndex(cells_->index(along(slice.rowAxis()), along(slice.columnAxis())));
}

void ContentsView::showSlice(bool keepCursor) {
    const QModelIndex before = keepCursor ? table_->currentIndex() : QModelIndex();
    const Statistics statistics = contents_.statistics.value_or(Statistics());
    cells_->setSlice(tensor(), slice_->slice(), ColorScale(statistics));
    if (tensor().defined()) {
        table_->fitCells(lettersNeeded(*cells_, statistics));
        const QModelIndex kept = cells_->index(before.row(), before.column());
        table_->setCurrentIndex(kept.isValid() ? kept : cells_->index(0, 0));
    }
}

void ContentsView::showCursor() {
    using namespace markup;
    const QModelIndex cursor = table_->currentIndex();
    if (!cursor.isValid()) {
        return;
    }
    const std::string value = text(cursor.data(Qt::EditRole).toString().toStdString());
    const std::string place = cells_->placeOf(cursor).toStdString();
    readout_->setMarkup(styled("code", styled("muted", place + " = ") + value));
    table_->scrollTo(cursor);
}

}  // namespace traceglass
