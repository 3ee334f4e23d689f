#include "views/graph/graph_canvas.h"

#include <QApplication>
#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>
#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include <fmt/core.h>

#include "core/layout/captions.h"
#include "views/controls/markup.h"
#include "views/graph/minimap.h"
#include "views/graph/node_painter.h"
#include "views/theme/theme.h"

namespace traceglass {
namespace {

constexpr int kInset = 12;
constexpr double kKeyStep = 60;
constexpr double kZoomPerNotch = 1.15;
constexpr double kWireReach = 4;
constexpr std::size_t kLongLine = 100;

QString toolTipOf(const std::vector<std::string>& lines) {
    const bool wraps =
        std::ranges::any_of(lines, [](const std::string& line) { return line.size() > kLongLine; });
    std::string html = "<b>" + markup::text(lines.front()) + "</b>";
    for (const std::string& line : std::span(lines).subspan(1)) {
        html += "<br>" + markup::text(line);
    }
    return QString::fromStdString(
        fmt::format("<p style='white-space: {}'>{}</p>", wraps ? "pre-wrap" : "pre", html));
}

}  // namespace

GraphCanvas::GraphCanvas(QWidget* parent) : QWidget(parent), minimap_(new Minimap(this)) {
    setAccessibleName(tr("Graph"));
    setFocusPolicy(Qt::StrongFocus);
    setMouseTracking(true);
    setAttribute(Qt::WA_OpaquePaintEvent);
    minimap_->hide();
    connect(minimap_, &Minimap::pointed, this, [this](const QPointF& point) {
        moveCamera([&](Camera& camera) { camera.centreOn(point); });
    });
    connect(&theme(), &Theme::changed, this, qOverload<>(&QWidget::update));
}

void GraphCanvas::setDrawing(std::shared_ptr<const Drawing> drawing) {
    drawing_ = std::move(drawing);
    state_.selected = state_.hovered = {};
    held_ = {};
    camera_.setScreen(size());
    camera_.setBounds(drawing_ ? toQt(drawing_->graph.bounds) : QRectF());
    minimap_->setDrawing(drawing_);
    cameraMoved();
}

void GraphCanvas::setMessage(const QString& message) {
    message_ = message;
    setAccessibleDescription(message);
    update();
}

void GraphCanvas::setSelected(NodeId node) {
    state_.selected = node;
    update();
}

void GraphCanvas::setCurrentStep(StepId step) {
    state_.current = step;
    update();
}

void GraphCanvas::moveCamera(const std::function<void(Camera&)>& move) {
    held_ = {};
    move(camera_);
    cameraMoved();
}

void GraphCanvas::holdCamera(std::function<void(Camera&)> move) {
    held_ = std::move(move);
    resumeCamera();
}

void GraphCanvas::resumeCamera() {
    held_(camera_);
    const QRectF map = minimapArea().adjusted(-kInset, 0, 0, 0);
    if (state_.selected && !showsAll() && boxOf(state_.selected).intersects(map) &&
        boxOf(state_.selected).width() < map.left()) {
        camera_.pan({map.left() - boxOf(state_.selected).right(), 0});
    }
    cameraMoved();
}

QRect GraphCanvas::minimapArea() const {
    return {QPoint(width() - minimap_->width() - kInset, height() - minimap_->height() - kInset),
            minimap_->size()};
}

bool GraphCanvas::showsAll() const {
    return !drawing_ || camera_.view().contains(toQt(drawing_->graph.bounds));
}

QRectF GraphCanvas::boxOf(NodeId node) const {
    return camera_.transform().mapRect(toQt(drawing_->graph.nodes[node].box));
}

void GraphCanvas::cameraMoved() {
    minimap_->setGeometry(minimapArea());
    minimap_->setView(camera_.view());
    // With everything in view it has little to add, and must then not be in the way.
    const QRectF whole =
        camera_.transform().mapRect(drawing_ ? toQt(drawing_->graph.bounds) : QRectF());
    minimap_->setVisible(!whole.isEmpty() && !(showsAll() && whole.intersects(minimapArea())));
    update();
}

// Of nested boxes the innermost is the last.
NodeId GraphCanvas::nodeAt(const QPointF& point) const {
    const QPointF inGraph = camera_.toGraph(point);
    NodeId id(drawing_ ? drawing_->graph.nodes.size() - 1 : -1);
    while (id && !toQt(drawing_->graph.nodes[id].box).contains(inGraph)) {
        --id.index;
    }
    return id;
}

const Wire* GraphCanvas::wireAt(const QPointF& point) const {
    const QPointF inGraph = camera_.toGraph(point);
    const QPointF reach(kWireReach, kWireReach);
    const QRectF area(inGraph - reach, inGraph + reach);
    const auto touches = [&](const Wire::Edge& edge) {
        return isNear(edge.route, area) &&
               QPainterPathStroker().createStroke(pathOf(edge.route)).intersects(area);
    };
    const auto found = std::ranges::find_if(drawing_->graph.wires, [&](const Wire& wire) {
        return toQt(wire.label_box).contains(inGraph) || std::ranges::any_of(wire.edges, touches);
    });
    return found == drawing_->graph.wires.end() ? nullptr : &*found;
}

bool GraphCanvas::isOnDisclosure(NodeId id, const QPointF& point) const {
    const Node& node = drawing_->graph.nodes[id];
    return node.group && disclosureArea(node).contains(camera_.toGraph(point));
}

QString GraphCanvas::toolTipAt(const QPointF& point) const {
    const NodeId id = nodeAt(point);
    const Node* node = id ? &drawing_->graph.nodes[id] : nullptr;
    std::vector<std::string> lines;
    if (node != nullptr && (node->kind != NodeKind::Open ||
                            camera_.toGraph(point).y() < node->box.y + box::kTitleHeight)) {
        lines = describe(*drawing_->outline, *node);
    } else if (const Wire* wire = wireAt(point)) {
        lines = describe(*drawing_->outline, *wire);
    }
    return lines.empty() ? QString() : toolTipOf(lines);
}

void GraphCanvas::hover(NodeId node) {
    if (std::exchange(state_.hovered, node) != node) {
        update();
    }
}

bool GraphCanvas::event(QEvent* event) {
    if (event->type() == QEvent::ToolTip && drawing_) {
        const auto* help = static_cast<QHelpEvent*>(event);
        const QRect around = QRect(help->pos(), QSize()).adjusted(-12, -12, 12, 12);
        QToolTip::showText(help->globalPos(), toolTipAt(help->pos()), this, around);
        return true;
    }
    return QWidget::event(event);
}

void GraphCanvas::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.fillRect(rect(), theme().colors().canvas);
    const bool drawn = drawing_ && !drawing_->graph.nodes.empty();
    if (drawn) {
        state_.area = camera_.view();
        state_.scale = camera_.scale();
        painter.setTransform(camera_.transform());
        paintGraph(painter, drawing_->graph, state_);
        painter.resetTransform();
    }
    if (message_.isEmpty()) {
        return;
    }
    painter.setFont(Theme::font(drawn ? 12 : 13));
    painter.setPen(theme().colors().mutedText);
    const int flags = Qt::TextWordWrap | (drawn ? Qt::AlignLeft | Qt::AlignTop : Qt::AlignCenter);
    const QRect area = rect().adjusted(kInset, kInset, -kInset, -kInset);
    painter.fillRect(painter.boundingRect(area, flags, message_).adjusted(-4, -2, 4, 2),
                     theme().colors().canvas);
    painter.drawText(area, flags, message_);
}

void GraphCanvas::resizeEvent(QResizeEvent*) {
    const QPointF middle = camera_.view().center();
    camera_.setScreen(size());
    if (held_) {
        resumeCamera();
    } else {
        moveCamera([&](Camera& camera) { camera.centreOn(middle); });
    }
}

void GraphCanvas::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton || event->button() == Qt::MiddleButton) {
        grip_ = event->position();
    } else {
        event->ignore();
    }
}

void GraphCanvas::mouseMoveEvent(QMouseEvent* event) {
    const QPointF point = event->position();
    if (!grip_) {
        const NodeId node = nodeAt(point);
        const bool link = node && (isOnDisclosure(node, point) ||
                                   drawing_->graph.nodes[node].kind == NodeKind::Arrival);
        setCursor(link ? Qt::PointingHandCursor : Qt::ArrowCursor);
        hover(node);
    } else if (dragging_ ||
               (point - *grip_).manhattanLength() >= QApplication::startDragDistance()) {
        dragging_ = true;
        setCursor(Qt::ClosedHandCursor);
        moveCamera([&](Camera& camera) { camera.pan(point - *grip_); });
        grip_ = point;
    }
}

void GraphCanvas::mouseReleaseEvent(QMouseEvent* event) {
    const bool click = grip_ && !dragging_ && event->button() == Qt::LeftButton;
    grip_.reset();
    if (std::exchange(dragging_, false)) {
        unsetCursor();
    }
    const NodeId node = click ? nodeAt(event->position()) : NodeId();
    if (node && isOnDisclosure(node, event->position())) {
        emit toggled(node, event->position());
    } else if (node) {
        emit clicked(node);
    }
}

// On the disclosure mark the first of the two clicks has done the work.
void GraphCanvas::mouseDoubleClickEvent(QMouseEvent* event) {
    const NodeId node = nodeAt(event->position());
    if (event->button() == Qt::LeftButton && node && drawing_->graph.nodes[node].group &&
        !isOnDisclosure(node, event->position())) {
        emit toggled(node, event->position());
    }
}

void GraphCanvas::leaveEvent(QEvent*) {
    hover({});
}

void GraphCanvas::wheelEvent(QWheelEvent* event) {
    const QPointF notches = QPointF(event->angleDelta()) / QWheelEvent::DefaultDeltasPerStep;
    moveCamera([&](Camera& camera) {
        if (event->modifiers().testFlag(Qt::ShiftModifier)) {
            camera.pan(notches * 2 * kKeyStep);
        } else {
            camera.zoom(std::pow(kZoomPerNotch, notches.y()), event->position());
        }
    });
}

void GraphCanvas::keyPressEvent(QKeyEvent* event) {
    const auto pan = [&](double right, double down) {
        moveCamera([&](Camera& camera) { camera.pan({-right, -down}); });
    };
    switch (event->key()) {
    case Qt::Key_Return:
    case Qt::Key_Enter:
        if (state_.selected && drawing_->graph.nodes[state_.selected].group) {
            const QRectF box = boxOf(state_.selected);
            const QRectF seen = box & QRectF(rect());
            emit toggled(state_.selected, (seen.isEmpty() ? box : seen).topLeft());
        }
        break;
    case Qt::Key_Left:
    case Qt::Key_Right:
        pan(event->key() == Qt::Key_Left ? -kKeyStep : kKeyStep, 0);
        break;
    case Qt::Key_Up:
    case Qt::Key_Down:
        pan(0, event->key() == Qt::Key_Up ? -kKeyStep : kKeyStep);
        break;
    case Qt::Key_PageUp:
    case Qt::Key_PageDown:
        pan(0, (event->key() == Qt::Key_PageUp ? -1 : 1) * (height() - kKeyStep));
        break;
    default:
        QWidget::keyPressEvent(event);
    }
}

}  // namespace traceglass
