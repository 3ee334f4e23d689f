#include "views/tensor/cells_view.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
#include <QStyledItemDelegate>
#include <QtMath>
#include <algorithm>

#include "views/theme/theme.h"

namespace traceglass {
namespace {

constexpr int kRowHeight = 22;
constexpr int kPadding = 6;
constexpr int kScrollBar = 10;
constexpr int kFewestRows = 3;

class CellDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        const Colors& colors = theme().colors();
        const QRect cell = option.rect.adjusted(0, 0, -1, -1);
        const QRect room = cell.adjusted(1, 0, 1 - kPadding, 0);
        painter->fillRect(cell, index.data(Qt::BackgroundRole).value<QColor>());
        painter->setFont(Theme::monospace());
        painter->setPen(colors.text);
        painter->drawText(room, Qt::AlignRight | Qt::AlignVCenter,
                          painter->fontMetrics().elidedText(index.data().toString(),
                                                            Qt::ElideMiddle, room.width()));
        if (option.state.testFlag(QStyle::State_Selected)) {
            painter->setPen(
                QPen(colors.accent.text, 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
            painter->drawRect(cell.adjusted(1, 1, -1, -1));
        }
    }
};

int widthOf(int letters) {
    return qCeil(QFontMetricsF(Theme::monospace()).horizontalAdvance('0') * letters) + 2 * kPadding;
}

}  // namespace

CellsView::CellsView(CellsModel& cells) {
    setObjectName("cells");
    setAccessibleName(tr("Elements"));
    setFrameShape(NoFrame);
    setShowGrid(false);
    setTabKeyNavigation(false);
    setCornerButtonEnabled(false);
    setSelectionMode(SingleSelection);
    setItemDelegate(new CellDelegate(this));
    setModel(&cells);
    for (QHeaderView* header : {horizontalHeader(), verticalHeader()}) {
        header->setFont(Theme::monospace(11));
        header->setSectionResizeMode(QHeaderView::Fixed);
        header->setSectionsClickable(false);
        header->setMinimumSectionSize(kRowHeight);
    }
    horizontalHeader()->setFixedHeight(kRowHeight);
    verticalHeader()->setDefaultSectionSize(kRowHeight);
}

void CellsView::fitCells(int letters) {
    const int rows = model()->rowCount();
    const QString lastRow = model()->headerData(rows - 1, Qt::Vertical).toString();
    const QString lastColumn =
        model()->headerData(model()->columnCount() - 1, Qt::Horizontal).toString();
    narrowest_ = widthOf(std::max<int>(letters, lastColumn.size()));
    verticalHeader()->setFixedWidth(widthOf(lastRow.size()));
    horizontalHeader()->setVisible(!lastColumn.isEmpty());
    setMaximumHeight(kRowHeight * (std::min(rows, 100) + 1) + kScrollBar);
    updateGeometry();
    shareWidth();
}

QSize CellsView::minimumSizeHint() const {
    return {160, kRowHeight * (std::min(model()->rowCount(), kFewestRows) + 1) + kScrollBar};
}

void CellsView::keyPressEvent(QKeyEvent* event) {
    if (event->matches(QKeySequence::Copy)) {
        QGuiApplication::clipboard()->setText(currentIndex().data(Qt::EditRole).toString());
    } else {
        QTableView::keyPressEvent(event);
    }
}

void CellsView::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    shareWidth();
}

// Whole columns fill the width, so that no number is cut in two.
void CellsView::shareWidth() {
    const int room = viewport()->width();
    const int columns = std::max(std::min(room / narrowest_, model()->columnCount()), 1);
    const int share = std::clamp(room / columns, narrowest_, 2 * narrowest_);
    if (share != horizontalHeader()->defaultSectionSize()) {
        horizontalHeader()->setDefaultSectionSize(share);
    }
}

}  // namespace traceglass
