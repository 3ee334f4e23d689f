#include "views/graph/glyphs.h"

#include <QPainter>
#include <QPainterPath>
#include <initializer_list>

namespace traceglass {
namespace {

QPainterPath strokes(std::initializer_list<std::initializer_list<QPointF>> lines) {
    QPainterPath path;
    for (const auto& line : lines) {
        path.addPolygon(QPolygonF(line));
    }
    return path;
}

QPainterPath pathOf(Glyph glyph) {
    QPainterPath path;
    switch (glyph) {
    case Glyph::Closed:
        return strokes({{{-2, -4}, {2, 0}, {-2, 4}}});
    case Glyph::Open:
        return strokes({{{-4, -2}, {0, 2}, {4, -2}}});
    case Glyph::Check:
        return strokes({{{-4.5, 0.5}, {-1.5, 3.5}, {4.5, -3.5}}});
    case Glyph::Cross:
        return strokes({{{-3.5, -3.5}, {3.5, 3.5}}, {{-3.5, 3.5}, {3.5, -3.5}}});
    case Glyph::Warning:
        return strokes({{{0, -5}, {5.6, 4.6}, {-5.6, 4.6}, {0, -5}},
                        {{0, -1.4}, {0, 0.6}},
                        {{0, 2.6}, {0, 2.7}}});
    case Glyph::Info:
        path = strokes({{{0, 0}, {0, 2.4}}, {{0, -2.3}, {0, -2.2}}});
        path.addEllipse(QPointF(), 5, 5);
        return path;
    case Glyph::Loop:
        path = strokes({{{4.2, -4.4}, {4.2, -1.4}, {1.2, -1.4}}});
        path.arcMoveTo(-4.2, -4.2, 8.4, 8.4, 25);
        path.arcTo(-4.2, -4.2, 8.4, 8.4, 25, 305);
        return path;
    case Glyph::Arrival:
        return strokes({{{3, 3}, {-3, -3}}, {{-3, 2}, {-3, -3}, {2, -3}}});
    case Glyph::Departure:
        break;
    }
    return strokes({{{-3, -3}, {3, 3}}, {{3, -2}, {3, 3}, {-2, 3}}});
}

}  // namespace

void paintGlyph(QPainter& painter, Glyph glyph, const QPointF& centre, const QColor& color) {
    const bool bold = glyph <= Glyph::Cross;
    painter.strokePath(pathOf(glyph).translated(centre),
                       QPen(color, bold ? 1.7 : 1.2, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
}

}  // namespace traceglass
