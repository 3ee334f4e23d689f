#include "views/graph/minimap.h"

#include <QMouseEvent>
#include <QPainter>
#include <algorithm>
#include <utility>

#include "views/graph/graph_painter.h"
#include "views/graph/node_painter.h"
#include "views/theme/theme.h"

namespace traceglass {
namespace {

constexpr QSize kSize(88, 128);
constexpr double kMargin = 8;
constexpr double kLeastView = 4;
constexpr double kMaxScale = 0.2;
constexpr std::size_t kMaxWires = 300;  ///< More would only blur it.

}  // namespace

Minimap::Minimap(QWidget* parent) : QWidget(parent) {
    setFixedSize(kSize);
    setAccessibleName(tr("Minimap"));
    setCursor(Qt::PointingHandCursor);
    connect(&theme(), &Theme::changed, this, [this] { setDrawing(drawing_); });
}

void Minimap::setDrawing(std::shared_ptr<const Drawing> drawing) {
    drawing_ = std::move(drawing);
    picture_ = {};
    update();
}

void Minimap::setView(const QRectF& area) {
    view_ = area;
    update();
}

// A long graph is squeezed, since in proportion it would be a line.
QTransform Minimap::transform() const {
    const QRectF bounds = toQt(drawing_->graph.bounds);
    const double across = (width() - 2 * kMargin) / std::max(bounds.width(), 1.0);
    const double down = (height() - 2 * kMargin) / std::max(bounds.height(), 1.0);
    const double even = std::min({across, down, kMaxScale});
    return QTransform::fromTranslate(width() / 2.0, height() / 2.0)
        .scale(std::max(even, std::min(across * 0.7, kMaxScale)),
               std::max(even, std::min(down * 0.3, kMaxScale)))
        .translate(-bounds.center().x(), -bounds.center().y());
}

void Minimap::paintPicture() {
    const Colors& colors = theme().colors();
    picture_ = QPixmap(size() * devicePixelRatioF());
    picture_.setDevicePixelRatio(devicePixelRatioF());
    picture_.fill(Qt::transparent);
    QPainter painter(&picture_);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(colors.strongBorder);
    painter.setBrush(colors.surface);
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6);

    const QTransform map = transform();
    if (drawing_->graph.wires.size() <= kMaxWires) {
        for (const Wire& wire : drawing_->graph.wires) {
            for (const Wire::Edge& edge : wire.edges) {
                painter.strokePath(map.map(pathOf(edge.route)), QPen(colors.strongBorder, 0.7));
            }
        }
    }
    QColor shade = colors.faintText;
    shade.setAlphaF(0.12F);
    for (const Node& node : drawing_->graph.nodes) {
        QRectF box = map.mapRect(toQt(node.box));
        box.setHeight(std::max(box.height(), 0.5));
        const QColor block = blend(colors.surface, blockColor(node), 0.55);
        painter.fillRect(box, node.kind == NodeKind::Open ? shade : block);
    }
    // Findings stay visible however small their boxes are.
    for (const Node& node : drawing_->graph.nodes) {
        if (const QRectF box = map.mapRect(toQt(node.box)); node.caption.severity) {
            const double grow = std::max(0.0, 3 - box.height()) / 2;
            painter.fillRect(box.adjusted(-grow, -grow, grow, grow), blockColor(node));
        }
    }
}

void Minimap::paintEvent(QPaintEvent*) {
    if (!drawing_) {
        return;
    }
    if (picture_.isNull() || picture_.devicePixelRatio() != devicePixelRatioF()) {
        paintPicture();
    }
    QPainter painter(this);
    painter.drawPixmap(0, 0, picture_);
    if (view_.contains(toQt(drawing_->graph.bounds))) {
        return;
    }
    QRectF view = transform().mapRect(view_) & QRectF(rect()).adjusted(2.5, 2.5, -2.5, -2.5);
    const double grow = std::max(0.0, kLeastView - view.height()) / 2;
    QColor tint = theme().colors().accent.text;
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(tint);
    tint.setAlphaF(0.1F);
    painter.setBrush(tint);
    painter.drawRoundedRect(view.adjusted(0, -grow, 0, grow), 3, 3);
}

void Minimap::mousePressEvent(QMouseEvent* event) {
    mouseMoveEvent(event);
}

void Minimap::mouseMoveEvent(QMouseEvent* event) {
    if (drawing_ && event->buttons().testFlag(Qt::LeftButton)) {
        emit pointed(transform().inverted().map(event->position()));
    }
}

void Minimap::mouseReleaseEvent(QMouseEvent* event) {
    event->accept();
}

}  // namespace traceglass
