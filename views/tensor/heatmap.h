// A picture of all the cells of a table, whose cursor is the table's own.
#pragma once

#include <QImage>
#include <QItemSelectionModel>
#include <QWidget>
#include <algorithm>

#include "views/tensor/cells_model.h"
#include "views/tensor/heat_grid.h"

namespace traceglass {

class Job;

/// A table of one column is drawn lying down, as a strip.
class Heatmap : public QWidget {
public:
    Heatmap(CellsModel& cells, QItemSelectionModel& cursor);

    /// Where a cell is drawn.
    QRectF rectOf(const QModelIndex& index) const;

    QSize minimumSizeHint() const override { return {100, std::min(maximumHeight(), 96)}; }

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;

private:
    bool isStrip() const { return cells_.columnCount() == 1; }

    /// How many cells lie across and down the picture.
    QSize extent() const;
    QRect area() const;

    void load();
    void discardImage();
    void makeImage();
    void drawGridLines(QPainter& painter) const;

    CellsModel& cells_;
    QItemSelectionModel& cursor_;
    Job* job_;
    HeatGrid grid_;
    QImage image_;
};

}  // namespace traceglass
