// The list or tree that panels use: an icon, a name, and a note at the right.
#pragma once

#include <QTreeView>

namespace traceglass {

class RowView : public QTreeView {
    Q_OBJECT

public:
    static constexpr int kRowHeight = 24;

    RowView(const QString& accessibleName, QAbstractItemModel* model);

    /// What to say while there are no rows.
    void setPlaceholder(const QString& text);

    /// Highlights a row and brings it into view, or highlights none, without signalling `chosen`.
    void showRow(const QModelIndex& index);

    /// As tall as the top-level rows.
    QSize sizeHint() const override;
    QSize minimumSizeHint() const override { return {120, kRowHeight + 8}; }

signals:
    /// The user has picked a row, with the mouse or the keyboard.
    void chosen(const QModelIndex& index);

protected:
    void selectionChanged(const QItemSelection& selected,
                          const QItemSelection& deselected) override;
    void drawRow(QPainter* painter, const QStyleOptionViewItem& option,
                 const QModelIndex& index) const override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void reveal(const QModelIndex& index);

    QString placeholder_;
    bool following_ = false;  ///< The highlight is being moved by `showRow`.
};

}  // namespace traceglass
