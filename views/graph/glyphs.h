// The small signs in a graph. They are paths, so they need no font and stay sharp in an export.
#pragma once

#include <cstdint>

class QColor;
class QPainter;
class QPointF;

namespace traceglass {

enum class Glyph : std::uint8_t {
    Closed,
    Open,
    Check,
    Cross,
    Warning,
    Info,
    Loop,
    Arrival,
    Departure
};

/// Draws a sign about 11 pixels across around `centre`.
void paintGlyph(QPainter& painter, Glyph glyph, const QPointF& centre, const QColor& color);

}  // namespace traceglass
