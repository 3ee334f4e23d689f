// The surface on which a drawing is shown, moved and pointed at. It knows no workspace.
#pragma once

#include <QWidget>
#include <functional>
#include <memory>
#include <optional>

#include "views/graph/camera.h"
#include "views/graph/drawing.h"
#include "views/graph/graph_painter.h"

namespace traceglass {

class Minimap;

class GraphCanvas : public QWidget {
    Q_OBJECT

public:
    explicit GraphCanvas(QWidget* parent);

    /// Null until there is one.
    const std::shared_ptr<const Drawing>& drawing() const { return drawing_; }
    void setDrawing(std::shared_ptr<const Drawing> drawing);

    /// Text that is shown in place of a drawing, or below one.
    void setMessage(const QString& message);

    NodeId selected() const { return state_.selected; }
    void setSelected(NodeId node);
    void setCurrentStep(StepId step);

    const Camera& camera() const { return camera_; }
    void moveCamera(const std::function<void(Camera&)>& move);

    /// As `moveCamera`, and again whenever the canvas is resized, until the camera is next moved.
    void holdCamera(std::function<void(Camera&)> move);

    /// Where a node is on the canvas.
    QRectF boxOf(NodeId node) const;

signals:
    void clicked(NodeId node);

    /// The user wants to open or close a group, and `point` of the canvas to stay in it.
    void toggled(NodeId node, const QPointF& point);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    NodeId nodeAt(const QPointF& point) const;
    const Wire* wireAt(const QPointF& point) const;
    bool isOnDisclosure(NodeId id, const QPointF& point) const;
    QString toolTipAt(const QPointF& point) const;
    void hover(NodeId node);
    QRect minimapArea() const;
    bool showsAll() const;

    /// Makes the move that is held, and keeps the selection from under the minimap.
    void resumeCamera();
    void cameraMoved();

    std::shared_ptr<const Drawing> drawing_;
    QString message_;
    PaintState state_;
    Camera camera_;
    std::function<void(Camera&)> held_;
    Minimap* minimap_;
    std::optional<QPointF> grip_;  ///< Where the pointer last was while a button is down.
    bool dragging_ = false;
};

}  // namespace traceglass
