// Drawing a graph, on the screen and into files alike.
#pragma once

#include <QPainterPath>
#include <QRectF>

#include "core/layout/graph.h"

class QPainter;

namespace traceglass {

struct PaintState {
    QRectF area;       ///< What is outside may be left out.
    double scale = 1;  ///< Decides the level of detail.
    NodeId selected;
    NodeId hovered;
    StepId current;  ///< Later steps are dimmed; none dims nothing.
};

/// Draws in the graph's own coordinates and the present theme, on a ground that is already there.
void paintGraph(QPainter& painter, const Graph& graph, const PaintState& state);

QPainterPath pathOf(const Route& route);

/// Whether `route` may touch `area`.
bool isNear(const Route& route, const QRectF& area);

}  // namespace traceglass
