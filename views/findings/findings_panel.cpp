#include "views/findings/findings_panel.h"

#include <QAbstractTextDocumentLayout>
#include <QMouseEvent>
#include <QPainter>
#include <QStyledItemDelegate>
#include <QTextDocument>
#include <QtMath>
#include <algorithm>

#include "views/controls/markup.h"
#include "views/findings/findings_model.h"
#include "views/theme/theme.h"

namespace traceglass {
namespace {

constexpr QPoint kTextCorner(32, 9);
constexpr int kCardsInView = 4;

/// The text of one card. Its width leaves room for a scroll bar, so that one may come and go.
struct CardText : QTextDocument {
    CardText(const QModelIndex& index, const QWidget& panel) {
        markup::render(*this, index.data(FindingsModel::kCardRole).toString().toStdString());
        setTextWidth(panel.width() - kTextCorner.x() - 14);
    }
};

class CardDelegate : public QStyledItemDelegate {
public:
    explicit CardDelegate(QWidget& panel) : QStyledItemDelegate(&panel), panel_(panel) {}

    QSize sizeHint(const QStyleOptionViewItem&, const QModelIndex& index) const override {
        return {0, qCeil(CardText(index, panel_).size().height()) + 2 * kTextCorner.y()};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        painter->translate(option.rect.topLeft());
        if (index.row() > 0) {
            painter->fillRect(0, 0, option.rect.width(), 1, theme().colors().border);
        }
        index.data(Qt::DecorationRole).value<QIcon>().paint(painter, 11, kTextCorner.y(), 16, 16);
        painter->translate(kTextCorner);
        CardText(index, panel_).drawContents(painter);
    }

private:
    QWidget& panel_;
};

}  // namespace

FindingsPanel::FindingsPanel(Workspace& workspace)
    : RowView(tr("Findings"), new FindingsModel), workspace_(workspace) {
    setUniformRowHeights(false);
    setMouseTracking(true);
    setItemDelegate(new CardDelegate(*this));
    setPlaceholder(tr("Nothing found."));
    connect(&workspace, &Workspace::documentChanged, this, [this] {
        findings().setDocument(workspace_.document());
        const int count = findings().rowCount();
        setWindowTitle(count > 0 ? tr("Findings · %L1").arg(count) : tr("Findings"));
    });
    connect(&workspace, &Workspace::selectionChanged, this, &FindingsPanel::showSelection);
    connect(this, &RowView::chosen, this, [this](const QModelIndex& index) {
        workspace_.select(Selection::ofFinding(*workspace_.document(), index.row()));
    });
}

QSize FindingsPanel::sizeHint() const {
    int height = 0;
    for (int row = 0; row < std::min(findings().rowCount(), kCardsInView); ++row) {
        height += sizeHintForIndex(findings().index(row)).height();
    }
    return minimumSizeHint().expandedTo({280, height});
}

void FindingsPanel::mouseMoveEvent(QMouseEvent* event) {
    viewport()->setCursor(linkAt(event->pos()).isEmpty() ? Qt::ArrowCursor
                                                         : Qt::PointingHandCursor);
    // Cards move as they expand, so a drag would select one that the user did not point at.
    if (event->buttons() == Qt::NoButton) {
        RowView::mouseMoveEvent(event);
    }
}

void FindingsPanel::mousePressEvent(QMouseEvent* event) {
    const QModelIndex index = indexAt(event->pos());
    if (const QString link = linkAt(event->pos()); !link.isEmpty()) {
        markup::follow(workspace_, link);
    } else if (index.isValid()) {
        emit chosen(index);
    }
}

void FindingsPanel::resizeEvent(QResizeEvent* event) {
    if (event->size().width() != event->oldSize().width()) {
        scheduleDelayedItemsLayout();
    }
    RowView::resizeEvent(event);
}

FindingsModel& FindingsPanel::findings() const {
    return static_cast<FindingsModel&>(*model());
}

QString FindingsPanel::linkAt(const QPoint& point) const {
    const QModelIndex index = indexAt(point);
    if (!index.isValid()) {
        return {};
    }
    const QPoint within = point - visualRect(index).topLeft() - kTextCorner;
    return CardText(index, *this).documentLayout()->anchorAt(within);
}

void FindingsPanel::showSelection() {
    const int finding = workspace_.selection().finding;
    if (finding >= 0) {
        findings().setExpanded(finding);
    }
    showRow(findings().index(finding));
}

}  // namespace traceglass
