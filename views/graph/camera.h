// Which part of a graph a view shows, and how large.
#pragma once

#include <QRectF>
#include <QTransform>

namespace traceglass {

/// Points and rectangles are the graph's unless they are said to be on the screen.
class Camera {
public:
    void setScreen(const QSizeF& screen) { screen_ = screen; }
    void setBounds(const QRectF& bounds) { bounds_ = bounds; }

    double scale() const { return scale_; }

    /// From the graph to the screen.
    QTransform transform() const;
    QPointF toGraph(const QPointF& onScreen) const { return (onScreen - shift_) / scale_; }
    QRectF view() const { return {toGraph({0, 0}), screen_ / scale_}; }

    /// Puts `point` at `onScreen`.
    void pin(const QPointF& point, const QPointF& onScreen);
    void centreOn(const QPointF& point);

    /// Moves the graph on the screen, but never out of it.
    void pan(const QPointF& onScreen);

    /// Zooms around a point on the screen, within limits.
    void zoom(double factor, const QPointF& onScreen);

    /// Shows the whole graph, however small that makes it.
    void fit();

    /// Shows the whole graph if its text can then be read. Otherwise shows `focus` and as much
    /// around it as it can, or if that is too large, `fallback`.
    void frame(const QRectF& focus, const QRectF& fallback);

    /// Brings `area` into view at a size that can be read. Of a large one it shows the top.
    void reveal(const QRectF& area);

private:
    double scaleToFit(const QRectF& area) const;
    QPointF screenCentre() const { return QRectF({}, screen_).center(); }

    /// Centres `area`, but leaves no more empty screen at the graph's sides than it must.
    void settleOn(const QRectF& area);

    QSizeF screen_;
    QRectF bounds_;
    double scale_ = 1;
    QPointF shift_;
};

}  // namespace traceglass
