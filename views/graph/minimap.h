// A small picture of the whole graph that shows, and moves, the part in view.
#pragma once

#include <QPixmap>
#include <QWidget>
#include <memory>

#include "views/graph/drawing.h"

namespace traceglass {

class Minimap : public QWidget {
    Q_OBJECT

public:
    explicit Minimap(QWidget* parent);

    void setDrawing(std::shared_ptr<const Drawing> drawing);

    /// `area` is in the graph's coordinates.
    void setView(const QRectF& area);

signals:
    /// The user wants this point of the graph in the middle of the view.
    void pointed(const QPointF& point);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    QTransform transform() const;
    void paintPicture();

    std::shared_ptr<const Drawing> drawing_;
    QRectF view_;
    QPixmap picture_;  ///< Null when it is out of date.
};

}  // namespace traceglass
