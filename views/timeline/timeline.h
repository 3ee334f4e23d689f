// The whole run on one line, with its main scopes, its findings and the current step.
#pragma once

#include <QAbstractSlider>
#include <vector>

#include "views/workspace/workspace.h"

namespace traceglass {

/// Its value is the current step. A drag steps through the trace, and a click on a finding's dot
/// selects the finding.
class Timeline : public QAbstractSlider {
public:
    explicit Timeline(Workspace& workspace);

    /// Where a step is drawn.
    QPoint pointOf(StepId step) const;

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    /// Consecutive steps: those of a scope, or those between scopes if `scope` is none.
    struct Segment {
        ScopeId scope;
        int begin = 0;
        int end = 0;
    };

    void divide();
    double xOf(double step) const;
    StepId stepAt(double x) const;
    int findingAt(const QPoint& point) const;
    std::string describe(const QPoint& point) const;
    void drawSegment(QPainter& painter, const Segment& segment) const;

    Workspace& workspace_;
    std::vector<Segment> segments_;
};

}  // namespace traceglass
