#include "views/source/source_view.h"

#include <QPainter>
#include <QResizeEvent>
#include <QScrollBar>
#include <QStyledItemDelegate>
#include <QTextLayout>
#include <QtMath>

#include "views/controls/icons.h"

namespace traceglass {
namespace {

constexpr int kGutter = 64;

QColor tokenColor(Token::Kind kind) {
    const Colors& colors = theme().colors();
    switch (kind) {
    case Token::Kind::String:
        return colors.string;
    case Token::Kind::Number:
        return colors.number;
    case Token::Kind::Keyword:
        return colors.keyword;
    case Token::Kind::Comment:
        break;
    }
    return colors.mutedText;
}

QFont codeFont() {
    QFont font = Theme::monospace();
    // Without shaping, `->` and `!=` stay the characters that were typed.
    font.setStyleStrategy(QFont::PreferNoShaping);
    return font;
}

/// Returns where the text ends.
int drawCode(QPainter& painter, const QRect& row, const ListedLine& line) {
    QList<QTextLayout::FormatRange> formats;
    for (const Token& token : line.tokens) {
        formats.append({token.start, token.length, {}});
        formats.last().format.setForeground(tokenColor(token.kind));
    }
    QTextLayout layout(line.text, codeFont());
    layout.setFormats(formats);
    layout.beginLayout();
    const QTextLine text = layout.createLine();
    layout.endLayout();
    painter.setPen(theme().colors().text);
    layout.draw(&painter, QPoint(row.x() + kGutter, row.y() + (row.height() - text.height()) / 2));
    return row.x() + kGutter + qCeil(text.naturalTextWidth());
}

class LineDelegate : public QStyledItemDelegate {
public:
    explicit LineDelegate(SourceView& view) : QStyledItemDelegate(&view), view_(view) {}

    QSize sizeHint(const QStyleOptionViewItem&, const QModelIndex&) const override {
        const qreal letter = QFontMetricsF(codeFont()).horizontalAdvance('0');
        return {kGutter + qCeil(letter * (view_.source().columns() + 1)), SourceView::kLineHeight};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        const Colors& colors = theme().colors();
        const ListedLine& line = view_.source().lineAt(index);
        const LineMark* mark = view_.source().markAt(index);
        const QRect row = option.rect;
        const Tone& tone = mark && mark->severity ? theme().tone(*mark->severity) : colors.accent;
        if (mark) {
            painter->fillRect(row, mark->severity ? tone.fill : colors.selection);
            (mark->severity ? severityIcon(mark->severity) : icon("current", tone.text))
                .paint(painter, row.x() + 7, row.y() + 3, 14, 14);
        } else if (option.state.testFlag(QStyle::State_Selected) && view_.hasFocus()) {
            painter->fillRect(row, colors.sunken);
        }
        painter->setFont(codeFont());
        painter->setPen(mark ? tone.text : colors.faintText);
        painter->drawText(QRect(row.x(), row.y(), kGutter - 11, row.height()),
                          Qt::AlignRight | Qt::AlignVCenter,
                          line.number > 0 ? QString::number(line.number) : "…");
        QRect rest = row;
        rest.setLeft(drawCode(*painter, row, line) + 24);
        rest.setRight(view_.viewport()->width() - 10);
        if (mark) {
            painter->setFont(Theme::font(12));
            painter->setPen(tone.text);
            for (const QString& text : {mark->message, mark->word}) {
                if (painter->fontMetrics().horizontalAdvance(text) <= rest.width()) {
                    painter->drawText(rest, Qt::AlignRight | Qt::AlignVCenter | Qt::TextSingleLine,
                                      text);
                    break;
                }
            }
        }
    }

private:
    SourceView& view_;
};

}  // namespace

SourceView::SourceView(const QString& accessibleName) {
    setAccessibleName(accessibleName);
    setFrameShape(NoFrame);
    setUniformItemSizes(true);
    setVerticalScrollMode(ScrollPerPixel);
    setHorizontalScrollMode(ScrollPerPixel);
    setModel(new SourceModel(this));
    setItemDelegate(new LineDelegate(*this));
}

void SourceView::keepInView(const QModelIndex& first, const QModelIndex& last) {
    middle_ = (first.row() + last.row() + 1) * kLineHeight / 2;
    centre();
}

void SourceView::resizeEvent(QResizeEvent* event) {
    QListView::resizeEvent(event);
    if (event->size().height() != event->oldSize().height()) {
        centre();
    }
}

void SourceView::centre() {
    executeDelayedItemsLayout();
    const double top = middle_ - viewport()->height() / 2.0;
    verticalScrollBar()->setValue(qRound(top / kLineHeight) * kLineHeight);
}

}  // namespace traceglass
