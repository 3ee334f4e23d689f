#include "views/timeline/timeline.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>
#include <algorithm>
#include <ranges>
#include <utility>

#include <fmt/core.h>

#include "core/ops/labels.h"
#include "views/controls/markup.h"
#include "views/theme/theme.h"

namespace traceglass {
namespace {

constexpr int kMargin = 8;
constexpr int kTrackTop = 7;
constexpr int kTrackHeight = 20;
constexpr int kDotRadius = 5;

/// A scope with more than this share of the steps gives way to the scopes within it.
constexpr double kLargestShare = 0.3;

/// A scope with less would be too narrow to see.
constexpr double kSmallestShare = 0.004;

}  // namespace

Timeline::Timeline(Workspace& workspace) : workspace_(workspace) {
    setAccessibleName(tr("Timeline"));
    setOrientation(Qt::Horizontal);
    setFocusPolicy(Qt::StrongFocus);
    setFixedHeight(2 * kTrackTop + kTrackHeight - 1);
    connect(&workspace, &Workspace::documentChanged, this, &Timeline::divide);
    connect(&workspace, &Workspace::selectionChanged, this, qOverload<>(&QWidget::update));
    connect(&workspace, &Workspace::currentStepChanged, this,
            [this] { setValue(workspace_.currentStep().index); });
    connect(this, &QAbstractSlider::actionTriggered, this, [this] {
        if (workspace_.currentStep() && sliderPosition() != value()) {
            workspace_.stepTo(StepId(sliderPosition()));
        }
    });
}

QPoint Timeline::pointOf(StepId step) const {
    return {qRound(xOf(step.index + 0.5)), kTrackTop + kTrackHeight / 2};
}

void Timeline::divide() {
    segments_.clear();
    if (!workspace_.currentStep()) {
        return;
    }
    const Trace& trace = workspace_.document()->trace();
    const int steps = trace.steps.size();
    setRange(0, steps - 1);
    setPageStep(std::max(steps / 10, 1));
    int covered = 0;
    const auto add = [&](ScopeId scope, int end) {
        if (end > covered) {
            segments_.push_back({scope, std::exchange(covered, end), end});
        }
    };
    for (ScopeId id(0); trace.scopes.contains(id); ++id.index) {
        const Scope& scope = trace.scopes[id];
        const ScopeId next(id.index + 1);
        const bool hasInner = trace.scopes.contains(next) && trace.scopes[next].parent == id;
        const double share = static_cast<double>(scope.end.index - scope.begin.index) / steps;
        if (scope.begin.index >= covered && share >= kSmallestShare &&
            (share <= kLargestShare || !hasInner)) {
            add({}, scope.begin.index);
            add(id, scope.end.index);
        }
    }
    add({}, steps);
}

double Timeline::xOf(double step) const {
    return kMargin + (width() - 2 * kMargin) * step / (maximum() + 1);
}

StepId Timeline::stepAt(double x) const {
    const double step = (x - kMargin) / (width() - 2 * kMargin) * (maximum() + 1);
    return StepId(std::clamp<std::int64_t>(step, 0, maximum()));
}

int Timeline::findingAt(const QPoint& point) const {
    const auto& findings = workspace_.document()->analysis.findings;
    const auto found = std::ranges::find_if(findings, [&](const Finding& finding) {
        return finding.step && (pointOf(finding.step) - point).manhattanLength() <= kDotRadius + 3;
    });
    return found == findings.end() ? -1 : static_cast<int>(found - findings.begin());
}

std::string Timeline::describe(const QPoint& point) const {
    const Document& document = *workspace_.document();
    if (const int finding = findingAt(point); finding >= 0) {
        return document.analysis.findings[finding].message;
    }
    const Trace& trace = document.trace();
    const StepId step = stepAt(point.x());
    const ScopeId scope = trace.steps[step].scope;
    return fmt::format("Step {}: {}\n{}", step.index, label(trace.call(step)),
                       scope ? trace.scopes[scope].name : "");
}

bool Timeline::event(QEvent* event) {
    if (event->type() == QEvent::ToolTip && !segments_.empty()) {
        const auto* help = static_cast<QHelpEvent*>(event);
        QToolTip::showText(help->globalPos(), markup::toolTip(describe(help->pos())), this);
        return true;
    }
    return QAbstractSlider::event(event);
}

void Timeline::drawSegment(QPainter& painter, const Segment& segment) const {
    const Colors& colors = theme().colors();
    QRectF box(xOf(segment.begin), kTrackTop, 0, kTrackHeight);
    box.setRight(std::max(xOf(segment.end) - 2, box.left()));
    const double weight = segment.scope ? 1 : 0.55;
    painter.setPen(Qt::NoPen);
    painter.setBrush(blend(colors.window, colors.strongBorder, 0.5 * weight));
    painter.drawRoundedRect(box, 4, 4);
    painter.setClipRect(QRectF(0, 0, xOf(value() + 1), height()));
    painter.setBrush(blend(colors.window, colors.accent.line, 0.45 * weight));
    painter.drawRoundedRect(box, 4, 4);
    painter.setClipping(false);
    if (!segment.scope) {
        return;
    }
    const Trace& trace = workspace_.document()->trace();
    box.adjust(6, 0, -3, 0);
    const auto fits = [&](const QString& text) {
        return painter.fontMetrics().horizontalAdvance(text) + 2 < box.width();
    };
    // As much of the end of its path as fits.
    QString name = QString::fromUtf8(local_name(trace, segment.scope));
    for (ScopeId outer = trace.scopes[segment.scope].parent; outer;
         outer = trace.scopes[outer].parent) {
        const QString longer = QString::fromUtf8(local_name(trace, outer)) + '.' + name;
        if (!fits(longer) ||
            !QString::fromStdString(trace.scopes[segment.scope].name).endsWith(longer)) {
            break;
        }
        name = longer;
    }
    if (box.width() > 44 || fits(name)) {
        painter.setPen(blend(colors.mutedText, colors.text, 0.4));
        painter.drawText(box, Qt::AlignVCenter | Qt::TextSingleLine,
                         painter.fontMetrics().elidedText(name, Qt::ElideLeft, box.width()));
    }
}

void Timeline::paintEvent(QPaintEvent* /*event*/) {
    const Colors& colors = theme().colors();
    QPainter painter(this);
    painter.fillRect(0, 0, width(), 1, colors.border);
    if (segments_.empty()) {
        return;
    }
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setFont(Theme::font(11));
    for (const Segment& segment : segments_) {
        drawSegment(painter, segment);
    }
    if (const StepId selected = workspace_.selection().step;
        selected && selected.index != value()) {
        painter.fillRect(pointOf(selected).x(), kTrackTop, 1, kTrackHeight, colors.mutedText);
    }
    const int x = qRound(xOf(value() + 1)) - 1;
    const int half = hasFocus() ? 7 : 5;
    painter.setPen(Qt::NoPen);
    painter.setBrush(colors.accent.text);
    painter.drawRect(x - 1, 2, 2, height() - 4);
    painter.drawPolygon(QPolygon{{x - half, 1}, {x + half, 1}, {x, half + 2}});

    painter.setPen(QPen(colors.window, 1.5));
    for (const Finding& finding : std::views::reverse(workspace_.document()->analysis.findings)) {
        if (finding.step) {
            painter.setBrush(theme().tone(finding.severity).text);
            painter.drawEllipse(pointOf(finding.step), kDotRadius, kDotRadius);
        }
    }
}

void Timeline::mousePressEvent(QMouseEvent* event) {
    if (segments_.empty() || event->button() != Qt::LeftButton) {
        return;
    }
    if (const int finding = findingAt(event->pos()); finding >= 0) {
        workspace_.select(Selection::ofFinding(*workspace_.document(), finding));
    } else {
        setSliderDown(true);
        workspace_.stepTo(stepAt(event->pos().x()));
    }
}

void Timeline::mouseMoveEvent(QMouseEvent* event) {
    if (isSliderDown()) {
        setSliderPosition(stepAt(event->pos().x()).index);
    }
}

void Timeline::mouseReleaseEvent(QMouseEvent* /*event*/) {
    setSliderDown(false);
}

}  // namespace traceglass
