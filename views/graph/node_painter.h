// Drawing the boxes of a graph, and text.
#pragma once

#include <QColor>
#include <QFont>
#include <QFontMetricsF>
#include <cstdint>
#include <string>

#include "core/layout/arrange.h"
#include "views/graph/glyphs.h"

class QPainter;

namespace traceglass {

/// How much is drawn, which depends on the zoom.
enum class Detail : std::uint8_t { Blocks, Shapes, Text };

/// The one colour that stands for a node when it is too small to have more.
QColor blockColor(const Node& node);

/// The part of a group's box that opens and closes it with one click.
QRectF disclosureArea(const Node& node);

class NodePainter {
public:
    NodePainter(QPainter& painter, Detail detail);

    /// `depth` counts the open nodes around it.
    void paintFrame(const Node& node, int depth, bool hovered);
    void paintLeaf(const Node& node, bool hovered);
    void paintRing(const Node& node, double scale);

    /// Draws plain text from the left of `area`, cut short if it is too long.
    void paintText(const std::string& text, TextStyle style, const QRectF& area,
                   const QColor& color);

private:
    struct Look;

    static Look lookOf(const Node& node, bool hovered);

    double width(const std::string& text, TextStyle style, double most) const;
    void paintShape(const QRectF& box, double radius, const Look& look);
    void paintTitleRow(const Node& node, QRectF row, const Look& look);
    void paintCard(const Node& node, const Look& look);
    void paintPill(const Node& node, const Look& look);
    void paintLeadingGlyph(Glyph glyph, QRectF& row, const QColor& color);

    QPainter& painter_;
    Detail detail_;
    QFont titleFont_;
    QFont detailFont_;
    QFontMetricsF titleMetrics_;
    QFontMetricsF detailMetrics_;
};

}  // namespace traceglass
