#include "views/stepping/step_status.h"

#include <fmt/core.h>

#include "views/controls/markup.h"
#include "views/theme/theme.h"

namespace traceglass {
namespace {

/// For the bold digits, and a gap before the next button.
constexpr int kSlack = 16;

}  // namespace

StepStatus::StepStatus(Workspace& workspace) : RichText(tr("Current step")), workspace_(workspace) {
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    connect(&workspace, &Workspace::currentStepChanged, this, &StepStatus::refresh);
    connect(&workspace, &Workspace::replayedChanged, this, &StepStatus::refresh);
}

void StepStatus::resizeEvent(QResizeEvent* event) {
    RichText::resizeEvent(event);
    refresh();
}

void StepStatus::refresh() {
    using namespace markup;
    const StepId step = workspace_.currentStep();
    if (!step) {
        setMarkup("");
        return;
    }
    const int last = workspace_.document()->trace().steps.size() - 1;
    std::string html = "Step " + styled("strong", std::to_string(step.index)) +
                       styled("muted", fmt::format(" of 0–{}", last));
    const auto& replayed = workspace_.replayed();
    setToolTip(replayed ? markup::toolTip(replayed->message) : QString());
    if (replayed) {
        const QFontMetrics metrics(Theme::font());
        const int taken =
            metrics.horizontalAdvance(QString("Step %1 of 0–%1 · ").arg(last)) + kSlack;
        const QString message =
            metrics.elidedText(QString::fromStdString(replayed->message).simplified(),
                               Qt::ElideRight, width() - taken);
        const char* computed = replayed->mismatch ? "error" : "success";
        html += kDot + styled(replayed->outcome == Outcome::Computed ? computed : "muted",
                              text(message.toStdString()));
    }
    setMarkup("<p style='white-space: pre'>" + html + "</p>");
}

}  // namespace traceglass
