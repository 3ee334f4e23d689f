// The findings as cards, of which the last one selected is shown in full.
#pragma once

#include "views/controls/row_view.h"
#include "views/workspace/workspace.h"

namespace traceglass {

class FindingsModel;

class FindingsPanel : public RowView {
public:
    explicit FindingsPanel(Workspace& workspace);

    /// As tall as the first few cards.
    QSize sizeHint() const override;

protected:
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    FindingsModel& findings() const;
    QString linkAt(const QPoint& point) const;
    void showSelection();

    Workspace& workspace_;
};

}  // namespace traceglass
