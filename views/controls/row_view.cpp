#include "views/controls/row_view.h"

#include <QPainter>
#include <QResizeEvent>
#include <QScopedValueRollback>
#include <QStyledItemDelegate>
#include <algorithm>

#include "views/controls/icons.h"
#include "views/controls/row_roles.h"

namespace traceglass {
namespace {

constexpr int kIconSize = 16;

class RowDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem&, const QModelIndex&) const override {
        return {0, RowView::kRowHeight};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        const Colors& colors = theme().colors();
        QRect room = option.rect.adjusted(option.rect.x() == 0 ? 11 : 4, 0, -10, 0);
        if (const auto sign = index.data(Qt::DecorationRole).value<QIcon>(); !sign.isNull()) {
            sign.paint(painter, room.x(), room.y() + 4, kIconSize, kIconSize);
            room.setLeft(room.left() + kIconSize + 5);
        }
        const QString name = index.data().toString();
        const QString note = index.data(kNoteRole).toString();
        const QFontMetrics nameMetrics(Theme::font());
        const QFontMetrics noteMetrics(Theme::font(12));

        // The name comes first, but leaves the note up to two fifths of the row.
        const int spare = room.width() - nameMetrics.horizontalAdvance(name) - 12;
        const QString shownNote =
            noteMetrics.elidedText(note, Qt::ElideMiddle, std::max(spare, room.width() * 2 / 5));
        painter->setFont(Theme::font(12));
        painter->setPen(colors.mutedText);
        painter->drawText(room, Qt::AlignRight | Qt::AlignVCenter | Qt::TextSingleLine, shownNote);
        room.setRight(room.right() - noteMetrics.horizontalAdvance(shownNote) - 8);

        const QVariant ink = index.data(Qt::ForegroundRole);
        painter->setFont(Theme::font());
        painter->setPen(ink.isValid() ? ink.value<QColor>() : colors.text);
        painter->drawText(room, Qt::AlignVCenter | Qt::TextSingleLine,
                          nameMetrics.elidedText(name, Qt::ElideMiddle, room.width()));
    }
};

}  // namespace

RowView::RowView(const QString& accessibleName, QAbstractItemModel* model) {
    setAccessibleName(accessibleName);
    setFrameShape(NoFrame);
    setHeaderHidden(true);
    setRootIsDecorated(false);
    setUniformRowHeights(true);
    setEditTriggers(NoEditTriggers);
    setIndentation(14);
    setVerticalScrollMode(ScrollPerPixel);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setItemDelegate(new RowDelegate(this));
    viewport()->setAttribute(Qt::WA_Hover);
    model->setParent(this);
    setModel(model);
}

void RowView::setPlaceholder(const QString& text) {
    placeholder_ = text;
    viewport()->update();
}

void RowView::showRow(const QModelIndex& index) {
    const QScopedValueRollback following(following_, true);
    selectionModel()->setCurrentIndex(index, QItemSelectionModel::ClearAndSelect);
    reveal(index);
}

void RowView::reveal(const QModelIndex& index) {
    const QRect row = visualRect(index);
    if (!row.isValid() || row.top() < 0 || row.bottom() >= viewport()->height()) {
        scrollTo(index, uniformRowHeights() ? PositionAtCenter : PositionAtTop);
    }
}

QSize RowView::sizeHint() const {
    return {280, std::max(model()->rowCount(), 1) * kRowHeight + 8};
}

void RowView::selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) {
    QTreeView::selectionChanged(selected, deselected);
    if (!following_ && !selected.isEmpty()) {
        emit chosen(selected.first().topLeft());
    }
}

void RowView::drawRow(QPainter* painter, const QStyleOptionViewItem& option,
                      const QModelIndex& index) const {
    const Colors& colors = theme().colors();
    const QRect row(0, option.rect.y(), viewport()->width(), option.rect.height());
    const bool hovered =
        viewport()->underMouse() && row.contains(viewport()->mapFromGlobal(QCursor::pos()));
    if (selectionModel()->isSelected(index)) {
        painter->fillRect(row, colors.selection);
    } else if (hovered) {
        painter->fillRect(row, colors.sunken);
    }
    if (hasFocus() && index == currentIndex()) {
        painter->fillRect(0, row.y(), 2, row.height(), colors.accent.text);
    }
    QStyleOptionViewItem item = option;
    item.rect = visualRect(index);
    if (model()->hasChildren(index)) {
        icon(isExpanded(index) ? "opened" : "closed", colors.mutedText)
            .paint(painter, item.rect.x() - kIconSize + 4, row.y() + 4, kIconSize, kIconSize);
    }
    painter->save();
    itemDelegate()->paint(painter, item, index);
    painter->restore();
}

void RowView::paintEvent(QPaintEvent* event) {
    QTreeView::paintEvent(event);
    if (model()->rowCount() == 0) {
        QPainter painter(viewport());
        painter.setPen(theme().colors().mutedText);
        painter.drawText(viewport()->rect().adjusted(11, 4, -11, 0), Qt::TextWordWrap,
                         placeholder_);
    }
}

void RowView::resizeEvent(QResizeEvent* event) {
    QTreeView::resizeEvent(event);
    if (selectionModel()->hasSelection() && event->size().height() != event->oldSize().height()) {
        reveal(currentIndex());
    }
}

}  // namespace traceglass
