#include "views/graph/node_painter.h"

#include <QPainter>
#include <algorithm>
#include <optional>

#include "views/graph/drawing.h"
#include "views/theme/theme.h"

namespace traceglass {
namespace {

constexpr double kCardRadius = 6;
constexpr double kFrameRadius = 9;
constexpr double kStackShift = 4;

double radiusOf(const Node& node) {
    if (node.is_pill()) {
        return node.box.height / 2;
    }
    return node.kind == NodeKind::Open ? kFrameRadius : kCardRadius;
}

Glyph glyphOf(Severity severity) {
    if (severity == Severity::Error) {
        return Glyph::Cross;
    }
    return severity == Severity::Warning ? Glyph::Warning : Glyph::Info;
}

Glyph glyphOf(Mark mark) {
    if (mark == Mark::Failed) {
        return Glyph::Cross;
    }
    return mark == Mark::Escape ? Glyph::Warning : Glyph::Loop;
}

/// The tone of what is wrong with a node, or of its role if it is a pill; null for any other.
const Tone* toneOf(const Node& node) {
    const Colors& colors = theme().colors();
    const Caption& caption = node.caption;
    if (caption.mark == Mark::Escape) {
        return &colors.warning;
    }
    if (caption.dead) {
        return &colors.error;
    }
    if (caption.severity && caption.severity != Severity::Note) {
        return &theme().tone(*caption.severity);
    }
    if (node.is_pill()) {
        return node.kind == NodeKind::Input ? &colors.accent : &colors.success;
    }
    return nullptr;
}

}  // namespace

struct NodePainter::Look {
    QColor fill;
    QColor line;
    double lineWidth = 1;
    bool dashed = false;
    QColor title;
    QColor tag;
};

QColor blockColor(const Node& node) {
    if (const Tone* tone = toneOf(node)) {
        return tone->text;
    }
    if (node.is_stub()) {
        return theme().colors().strongBorder;
    }
    return theme().color(node.caption.category.value_or(Category::Arithmetic));
}

QRectF disclosureArea(const Node& node) {
    return {node.box.x, node.box.y, box::kIndent + box::kIcon, box::kTitleHeight};
}

NodePainter::NodePainter(QPainter& painter, Detail detail)
    : painter_(painter),
      detail_(detail),
      titleFont_(graphFont(TextStyle::Title)),
      detailFont_(graphFont(TextStyle::Detail)),
      titleMetrics_(titleFont_),
      detailMetrics_(detailFont_) {}

NodePainter::Look NodePainter::lookOf(const Node& node, bool hovered) {
    const Colors& colors = theme().colors();
    const Caption& caption = node.caption;
    Look look{
        .fill = theme().isDark() ? blend(colors.sunken, colors.strongBorder, 0.2) : colors.surface,
        .line = colors.strongBorder,
        .title = colors.text,
        .tag = colors.mutedText};
    const Tone* tone = toneOf(node);
    if (node.is_stub()) {
        look.fill = colors.canvas;
        look.title = colors.mutedText;
    } else if (node.is_pill() && caption.dead) {
        look.fill = look.line = tone->text;
        look.title = look.tag = colors.surface;
    } else if (node.is_pill()) {
        look = {tone->fill, tone->line, 1, caption.severity.has_value(), tone->text, tone->text};
    } else if (tone != nullptr) {
        // A closed group is not itself at fault, so it only takes the border.
        const bool own = caption.dead || node.kind == NodeKind::Step;
        look.fill = own ? tone->fill : look.fill;
        look.line = blend(tone->line, tone->text, own ? 0.7 : 0.4);
        look.lineWidth = caption.mark == Mark::Failed ? 2 : 1.2;
        look.dashed = caption.dead && caption.mark != Mark::Failed;
        look.tag = tone->text;
    }
    look.line = hovered ? blend(look.line, colors.text, 0.35) : look.line;
    return look;
}

void NodePainter::paintFrame(const Node& node, int depth, bool hovered) {
    const Colors& colors = theme().colors();
    Look look = lookOf(node, hovered);
    const double shade = (depth % 2 == 0 ? 1 : 0.3) * (theme().isDark() ? 0.55 : 1);
    look.fill = blend(colors.canvas, colors.sunken, shade);
    if (!hovered && !node.caption.dead) {
        look.line = blend(colors.border, colors.strongBorder, 0.55);
    }
    look.title = blend(colors.mutedText, colors.text, 0.45);
    look.tag = colors.mutedText;
    paintShape(toQt(node.box), kFrameRadius, look);
    if (detail_ == Detail::Text) {
        QRectF row(node.box.x, node.box.y, node.box.width, box::kTitleHeight);
        paintTitleRow(node, row.adjusted(box::kPadding, 0, -box::kPadding, 0), look);
    }
}

void NodePainter::paintLeaf(const Node& node, bool hovered) {
    if (detail_ == Detail::Blocks) {
        painter_.fillRect(toQt(node.box), blockColor(node));
        return;
    }
    Look look = lookOf(node, hovered);
    if (detail_ == Detail::Shapes) {
        look.line = blockColor(node);
        look.fill = blend(look.fill, look.line, 0.4);
    }
    if (node.caption.stacked) {
        paintShape(toQt(node.box).translated(kStackShift, kStackShift), kCardRadius, look);
    }
    paintShape(toQt(node.box), radiusOf(node), look);
    if (detail_ != Detail::Text) {
        return;
    }
    if (node.is_pill() || node.is_stub()) {
        paintPill(node, look);
    } else {
        paintCard(node, look);
    }
}

void NodePainter::paintRing(const Node& node, double scale) {
    const double gap = node.kind == NodeKind::Open ? 0 : 3;
    const double stack = node.kind == NodeKind::Closed && node.caption.stacked ? kStackShift : 0;
    painter_.setPen(QPen(theme().colors().accent.text, 2 / std::min(scale, 1.0)));
    painter_.setBrush(Qt::NoBrush);
    painter_.drawRoundedRect(toQt(node.box).adjusted(-gap, -gap, gap + stack, gap + stack),
                             radiusOf(node) + gap, radiusOf(node) + gap);
}

void NodePainter::paintText(const std::string& text, TextStyle style, const QRectF& area,
                            const QColor& color) {
    const QFontMetricsF& metrics = style == TextStyle::Title ? titleMetrics_ : detailMetrics_;
    painter_.setFont(style == TextStyle::Title ? titleFont_ : detailFont_);
    painter_.setPen(color);
    // Titles are paths, whose ends tell them apart.
    const auto cut = style == TextStyle::Title ? Qt::ElideMiddle : Qt::ElideRight;
    painter_.drawText(QPointF(area.left(), area.center().y() + metrics.capHeight() / 2),
                      metrics.elidedText(QString::fromStdString(text), cut, area.width() + 1));
}

double NodePainter::width(const std::string& text, TextStyle style, double most) const {
    const QFontMetricsF& metrics = style == TextStyle::Title ? titleMetrics_ : detailMetrics_;
    return std::min(metrics.horizontalAdvance(QString::fromStdString(text)), most);
}

void NodePainter::paintShape(const QRectF& box, double radius, const Look& look) {
    QPen pen(look.line, look.lineWidth);
    if (detail_ != Detail::Text) {
        pen.setWidth(0);
    } else if (look.dashed) {
        pen.setDashPattern({3, 3});
    }
    painter_.setPen(pen);
    painter_.setBrush(look.fill);
    const double inset = look.lineWidth / 2;
    painter_.drawRoundedRect(box.adjusted(inset, inset, -inset, -inset), radius, radius);
}

void NodePainter::paintLeadingGlyph(Glyph glyph, QRectF& row, const QColor& color) {
    paintGlyph(painter_, glyph, {row.left() + 5.5, row.center().y()}, color);
    row.setLeft(row.left() + box::kIcon);
}

void NodePainter::paintTitleRow(const Node& node, QRectF row, const Look& look) {
    const Caption& caption = node.caption;
    if (node.group) {
        const Glyph glyph = node.kind == NodeKind::Open ? Glyph::Open : Glyph::Closed;
        paintLeadingGlyph(glyph, row, theme().colors().mutedText);
    }
    if (!caption.tag.empty()) {
        QRectF tag = row;
        tag.setLeft(row.right() - width(caption.tag, TextStyle::Detail, box::kMaxTag));
        if (caption.mark != Mark::None) {
            tag.setLeft(tag.left() - box::kIcon);
            paintLeadingGlyph(glyphOf(caption.mark), tag, look.tag);
        }
        paintText(caption.tag, TextStyle::Detail, tag, look.tag);
    }
    row.setWidth(box::kMaxTitle);
    paintText(caption.title, TextStyle::Title, row, look.title);
}

void NodePainter::paintCard(const Node& node, const Look& look) {
    const Caption& caption = node.caption;
    const QRectF card = toQt(node.box);
    const bool plain = node.kind == NodeKind::Closed && !caption.dead;
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(plain ? theme().color(caption.category.value_or(Category::Arithmetic))
                            : blockColor(node));
    painter_.drawRoundedRect(QRectF(card.left() + 7, card.top() + 7, 4, card.height() - 14), 2, 2);

    QRectF row = card.adjusted(box::kIndent, 0, -box::kPadding, 0);
    row.setHeight(box::kTitleHeight);
    paintTitleRow(node, row, look);
    row.setHeight(box::kLineHeight);
    row.translate(0, box::kTitleHeight - 6);
    if (!caption.subtitle.empty()) {
        paintText(caption.subtitle, TextStyle::Detail, row, theme().colors().mutedText);
        row.translate(0, box::kLineHeight);
    }
    if (!caption.note.empty()) {
        const Severity severity = caption.severity.value_or(Severity::Error);
        paintLeadingGlyph(glyphOf(severity), row, theme().tone(severity).text);
        paintText(caption.note, TextStyle::Detail, row, theme().tone(severity).text);
    }
}

void NodePainter::paintPill(const Node& node, const Look& look) {
    const Caption& caption = node.caption;
    std::optional<Glyph> glyph;
    if (node.is_stub()) {
        glyph = node.kind == NodeKind::Arrival ? Glyph::Arrival : Glyph::Departure;
    } else if (caption.dead || caption.severity) {
        glyph = glyphOf(caption.severity.value_or(Severity::Error));
    } else if (node.kind == NodeKind::Output) {
        glyph = Glyph::Check;
    }
    const TextStyle style = node.is_stub() ? TextStyle::Detail : TextStyle::Title;
    const std::string tag = caption.tag.empty() ? "" : " " + caption.tag;
    const double titleWidth = width(caption.title, style, box::kMaxTitle);
    const double tagWidth = width(tag, style, box::kMaxTag);
    QRectF row = toQt(node.box);
    row.setLeft(row.center().x() - (titleWidth + tagWidth + (glyph ? box::kIcon : 0)) / 2);
    if (glyph) {
        paintLeadingGlyph(*glyph, row, look.title);
    }
    row.setWidth(titleWidth);
    paintText(caption.title, style, row, look.title);
    paintText(tag, style, {row.right(), row.top(), tagWidth, row.height()}, look.tag);
}

}  // namespace traceglass
