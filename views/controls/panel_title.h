// The strip above a panel.
#pragma once

#include <QLabel>

namespace traceglass {

/// Shows the `windowTitle` of a panel, as it changes.
class PanelTitle : public QLabel {
public:
    explicit PanelTitle(const QWidget& panel) : QLabel(panel.windowTitle()) {
        setObjectName("panelTitle");
        setTextFormat(Qt::PlainText);
        setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        connect(&panel, &QWidget::windowTitleChanged, this, &QLabel::setText);
    }

    QSize minimumSizeHint() const override { return {0, sizeHint().height()}; }
};

}  // namespace traceglass
