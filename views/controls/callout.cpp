#include "views/controls/callout.h"

#include <QHBoxLayout>
#include <QPainter>
#include <utility>

#include "views/controls/icons.h"
#include "views/controls/rich_text.h"

namespace traceglass {

Callout::Callout(Shape shape, const QString& accessibleName, Workspace* workspace)
    : shape_(shape), text_(new RichText(accessibleName, workspace)) {
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(shape == Shape::Bar ? QMargins(34, 9, 10, 10)
                                                   : QMargins(31, 6, 8, 6));
    layout->addWidget(text_, 1);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    hide();
}

void Callout::display(std::optional<Severity> severity, std::string html) {
    severity_ = severity;
    text_->setMarkup(std::move(html));
    show();
    update();
}

void Callout::paintEvent(QPaintEvent* /*event*/) {
    const Tone& tone = severityTone(severity_);
    QPainter painter(this);
    if (shape_ == Shape::Bar) {
        painter.fillRect(rect(), tone.fill);
        painter.fillRect(0, height() - 1, width(), 1, tone.line);
    } else {
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(tone.line);
        painter.setBrush(tone.fill);
        painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6);
    }
    severityIcon(severity_).paint(&painter, text_->x() - 23, text_->y(), 16, 16);
}

}  // namespace traceglass
