#include "views/graph/graph_painter.h"

#include <QPainter>
#include <algorithm>
#include <cstdint>
#include <ranges>
#include <utility>
#include <vector>

#include "core/layout/level.h"
#include "views/graph/drawing.h"
#include "views/graph/node_painter.h"
#include "views/theme/theme.h"

namespace traceglass {
namespace {

constexpr double kLeastTextScale = 0.38;
constexpr double kLeastShapeScale = 0.1;
constexpr double kDimmed = 0.32;
constexpr double kArrowHalfWidth = 3.6;
constexpr int kComparedEdges = 8;
constexpr double kOverdraw = 12;  ///< Rings, stacks and arrows reach this far beyond their place.

enum class Emphasis : std::uint8_t { Dimmed, Plain, Selected };

Detail detailAt(double scale) {
    if (scale >= kLeastTextScale) {
        return Detail::Text;
    }
    return scale >= kLeastShapeScale ? Detail::Shapes : Detail::Blocks;
}

QPen penOf(const Wire& wire) {
    const Colors& colors = theme().colors();
    QPen pen(colors.faintText, 1.3, Qt::SolidLine, Qt::FlatCap);
    if (wire.leaves_trace()) {
        pen = QPen(colors.warning.text, 1.8, Qt::SolidLine, Qt::RoundCap);
        pen.setDashPattern({0.01, 2.4});
    } else if (wire.kind == WireKind::Dead) {
        pen.setColor(colors.error.text);
        pen.setDashPattern({3.5, 2.2});
    } else if (wire.kind != WireKind::Data) {
        pen.setDashPattern({1.8, 2.2});
    }
    return pen;
}

class GraphPainter {
public:
    GraphPainter(QPainter& painter, const Graph& graph, const PaintState& state)
        : painter_(painter),
          graph_(graph),
          state_(state),
          area_(state.area.adjusted(-kOverdraw, -kOverdraw, kOverdraw, kOverdraw)),
          detail_(detailAt(state.scale)),
          nodes_(painter, detail_) {}

    void paint() {
        painter_.setRenderHint(QPainter::Antialiasing, detail_ != Detail::Blocks);
        forVisibleNodes([&](NodeId id, const Node& node) {
            if (node.kind == NodeKind::Open && node.box.height * state_.scale >= 2) {
                nodes_.paintFrame(node, depthOf(node), id == state_.hovered);
            }
        });
        if (detail_ != Detail::Blocks) {
            for (const Wire& wire : graph_.wires) {
                paintWire(wire);
            }
        }
        forVisibleNodes([&](NodeId id, const Node& node) {
            if (node.kind != NodeKind::Open) {
                nodes_.paintLeaf(node, id == state_.hovered);
            }
        });
        if (state_.selected) {
            painter_.setOpacity(1);
            nodes_.paintRing(graph_.nodes[state_.selected], state_.scale);
        }
    }

private:
    bool isDimmed(NodeId id) const {
        return state_.current && graph_.nodes[id].step > state_.current &&
               id != graph_.step_nodes[state_.current];
    }

    int depthOf(const Node& node) const {
        int depth = 0;
        for (NodeId id = node.parent; id; id = graph_.nodes[id].parent) {
            ++depth;
        }
        return depth;
    }

    template <typename Visit>
    void forVisibleNodes(Visit visit) {
        for (NodeId id(0); graph_.nodes.contains(id); ++id.index) {
            if (const Node& node = graph_.nodes[id]; area_.intersects(toQt(node.box))) {
                painter_.setOpacity(isDimmed(id) ? kDimmed : 1);
                visit(id, node);
            }
        }
    }

    Emphasis emphasisOf(const Wire& wire, const Wire::Edge& edge) const {
        if (isDimmed(edge.to) || isDimmed(wire.from)) {
            return Emphasis::Dimmed;
        }
        const bool touches = wire.from == state_.selected || edge.to == state_.selected;
        return touches && wire.kind == WireKind::Data ? Emphasis::Selected : Emphasis::Plain;
    }

    void paintWire(const Wire& wire) {
        if (std::ranges::any_of(wire.edges,
                                [&](const auto& edge) { return isNear(edge.route, area_); })) {
            for (const Emphasis emphasis :
                 {Emphasis::Dimmed, Emphasis::Plain, Emphasis::Selected}) {
                paintEdges(wire, emphasis);
            }
        }
        if (detail_ == Detail::Text && area_.intersects(toQt(wire.label_box))) {
            const bool alarming = wire.leaves_trace() || wire.kind == WireKind::Dead;
            painter_.setOpacity(isDimmed(wire.from) ? kDimmed : 1);
            nodes_.paintText(wire.label, TextStyle::Detail, toQt(wire.label_box),
                             alarming ? penOf(wire).color() : theme().colors().mutedText);
        }
    }

    /// What edges share is drawn once, so that it is no darker than the rest.
    void paintEdges(const Wire& wire, Emphasis emphasis) {
        QPainterPath lines;
        QPainterPath arrows;
        std::vector<const Route*> drawn;
        for (const Wire::Edge& edge : wire.edges) {
            if (emphasisOf(wire, edge) != emphasis) {
                continue;
            }
            Route route = edge.route;
            for (const Route* other :
                 drawn | std::views::reverse | std::views::take(kComparedEdges)) {
                if (Route rest = after_parting(edge.route, *other); rest[0].y > route[0].y) {
                    route = std::move(rest);
                }
            }
            drawn.push_back(&edge.route);
            const QPointF tip(route.back().x, route.back().y);
            route.back().y -= kArrowLength - 1;
            lines.addPath(pathOf(route));
            arrows.addPolygon(QPolygonF{tip, tip + QPointF(-kArrowHalfWidth, -kArrowLength),
                                        tip + QPointF(kArrowHalfWidth, -kArrowLength), tip});
        }
        if (lines.isEmpty()) {
            return;
        }
        QPen pen = penOf(wire);
        if (emphasis == Emphasis::Selected) {
            pen.setColor(theme().colors().accent.text);
        }
        painter_.setOpacity(emphasis == Emphasis::Dimmed ? kDimmed : 1);
        if (detail_ == Detail::Text) {
            painter_.strokePath(lines, pen);
            painter_.fillPath(arrows, pen.color());
        } else {
            painter_.strokePath(lines, QPen(pen.color(), 0));
        }
    }

    QPainter& painter_;
    const Graph& graph_;
    const PaintState& state_;
    QRectF area_;
    Detail detail_;
    NodePainter nodes_;
};

}  // namespace

void paintGraph(QPainter& painter, const Graph& graph, const PaintState& state) {
    painter.save();
    GraphPainter(painter, graph, state).paint();
    painter.restore();
}

QPainterPath pathOf(const Route& route) {
    QPainterPath path({route.front().x, route.front().y});
    for (std::size_t i = 1; i < route.size(); ++i) {
        const Point from = route[i - 1];
        const Point to = route[i];
        if (from.x == to.x) {
            path.lineTo(to.x, to.y);
        } else {
            const double halfway = (from.y + to.y) / 2;
            path.cubicTo(from.x, halfway, to.x, halfway, to.x, to.y);
        }
    }
    return path;
}

bool isNear(const Route& route, const QRectF& area) {
    if (route.front().y > area.bottom() || route.back().y < area.top()) {
        return false;
    }
    const auto [left, right] = std::ranges::minmax(route, {}, &Point::x);
    return left.x <= area.right() && right.x >= area.left();
}

}  // namespace traceglass
