#include "views/tensor/heatmap.h"

#include <QMouseEvent>
#include <QPainter>
#include <utility>

#include "views/theme/theme.h"
#include "views/workspace/job.h"

namespace traceglass {
namespace {

constexpr QSize kLargestGrid(1024, 512);
constexpr int kTallestRow = 26;
constexpr int kTallest = 300;

/// A slice with at most this many elements is drawn at once: a job would only make it flicker.
constexpr std::int64_t kFewElements = 1 << 16;

/// Cells are square unless the slice is longer than this, in proportion, on one side.
constexpr int kLongestSquare = 2;

}  // namespace

Heatmap::Heatmap(CellsModel& cells, QItemSelectionModel& cursor)
    : cells_(cells), cursor_(cursor), job_(new Job(this)) {
    setAccessibleName(tr("Heatmap"));
    setCursor(Qt::CrossCursor);
    connect(&cells, &QAbstractItemModel::modelReset, this, &Heatmap::load);
    connect(&cursor, &QItemSelectionModel::currentChanged, this, qOverload<>(&QWidget::update));
    connect(&theme(), &Theme::changed, this, &Heatmap::discardImage);
}

QSize Heatmap::extent() const {
    const QSize table(cells_.columnCount(), cells_.rowCount());
    return isStrip() ? table.transposed() : table;
}

QRect Heatmap::area() const {
    const QSize cells = extent();
    const bool squarish = cells.width() <= kLongestSquare * cells.height() &&
                          cells.height() <= kLongestSquare * cells.width();
    QRect area({},
               squarish && cells.height() > 8 ? cells.scaled(size(), Qt::KeepAspectRatio) : size());
    area.moveCenter(rect().center());
    return area;
}

QRectF Heatmap::rectOf(const QModelIndex& index) const {
    const QRectF whole = area();
    const QSizeF cell(whole.width() / extent().width(), whole.height() / extent().height());
    const QPoint place = isStrip() ? QPoint(index.row(), 0) : QPoint(index.column(), index.row());
    return {whole.topLeft() + QPointF(place.x() * cell.width(), place.y() * cell.height()), cell};
}

void Heatmap::load() {
    job_->cancel();
    grid_ = {};
    discardImage();
    Tensor plane = cells_.plane();
    if (!plane.defined()) {
        return;
    }
    if (isStrip()) {
        Window lying = plane.window();
        std::swap(lying.sizes[0], lying.sizes[1]);
        std::swap(lying.strides[0], lying.strides[1]);
        plane = plane.with_window(lying);
    }
    const int proportional = std::max(380.0 * extent().height() / extent().width(), 120.0);
    setMaximumHeight(std::min({extent().height() * kTallestRow, proportional, kTallest}));
    const auto shrink = [plane, scale = cells_.scale()] {
        return HeatGrid::of(plane, scale, kLargestGrid);
    };
    if (plane.numel() <= kFewElements) {
        grid_ = shrink();
        return;
    }
    job_->run(shrink, [this](HeatGrid grid) {
        grid_ = std::move(grid);
        discardImage();
    });
}

void Heatmap::discardImage() {
    image_ = {};
    update();
}

void Heatmap::makeImage() {
    const HeatGrid fitted = grid_.shrunk(cells_.scale(), area().size());
    image_ = QImage(fitted.size, QImage::Format_RGB32);
    std::ranges::transform(fitted.cells, reinterpret_cast<QRgb*>(image_.bits()),
                           [this](double value) { return cells_.scale().color(value).rgb(); });
}

void Heatmap::drawGridLines(QPainter& painter) const {
    const QRect whole = area();
    const QSize cells = extent();
    if (whole.width() < 12 * cells.width() || whole.height() < 12 * cells.height()) {
        return;
    }
    const QColor& color = theme().colors().surface;
    for (int column = 1; column < cells.width(); ++column) {
        const int x = qRound(1.0 * column * whole.width() / cells.width());
        painter.fillRect(whole.x() + x, whole.y(), 1, whole.height(), color);
    }
    for (int row = 1; row < cells.height(); ++row) {
        const int y = qRound(1.0 * row * whole.height() / cells.height());
        painter.fillRect(whole.x(), whole.y() + y, whole.width(), 1, color);
    }
}

void Heatmap::paintEvent(QPaintEvent* /*event*/) {
    const Colors& colors = theme().colors();
    QPainter painter(this);
    if (grid_.cells.empty()) {
        painter.setPen(colors.mutedText);
        painter.drawText(rect(), Qt::AlignCenter, tr("Drawing…"));
        return;
    }
    if (image_.isNull()) {
        makeImage();
    }
    painter.drawImage(area(), image_);
    drawGridLines(painter);

    const QRectF cell = rectOf(cursor_.currentIndex());
    QRectF frame({}, cell.size().expandedTo({7, 7}));
    frame.moveCenter(cell.center());
    const QRect inside = frame.toRect().intersected(rect()).adjusted(0, 0, -1, -1);
    painter.setPen(colors.text);
    painter.drawRect(inside);
    painter.setPen(colors.surface);
    painter.drawRect(inside.adjusted(1, 1, -1, -1));
}

void Heatmap::resizeEvent(QResizeEvent* /*event*/) {
    discardImage();
}

void Heatmap::mousePressEvent(QMouseEvent* event) {
    mouseMoveEvent(event);
}

void Heatmap::mouseMoveEvent(QMouseEvent* event) {
    const QPointF point = event->position() - area().topLeft();
    const auto along = [](double share, int count) {
        return static_cast<int>(std::clamp(share * count, 0.0, count - 1.0));
    };
    const int x = along(point.x() / area().width(), extent().width());
    const int y = along(point.y() / area().height(), extent().height());
    cursor_.setCurrentIndex(isStrip() ? cells_.index(x, 0) : cells_.index(y, x),
                            QItemSelectionModel::ClearAndSelect);
}

}  // namespace traceglass
