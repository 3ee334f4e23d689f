#include "views/stepping/step_status.h"

#include <fmt/core.h>

#include "views/controls/markup.h"

namespace traceglass {

StepStatus::StepStatus(Workspace& workspace) : RichText(tr("Current step")), workspace_(workspace) {
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    connect(&workspace, &Workspace::currentStepChanged, this, &StepStatus::refresh);
    connect(&workspace, &Workspace::replayedChanged, this, &StepStatus::refresh);
}

void StepStatus::refresh() {
    using namespace markup;
    const StepId step = workspace_.currentStep();
    if (!step) {
        setMarkup("");
        return;
    }
    std::string html =
        "&nbsp;Step " + styled("strong", std::to_string(step.index)) +
        styled("muted", fmt::format(" of 0–{}", workspace_.document()->trace().steps.size() - 1));
    const auto& replayed = workspace_.replayed();
    setToolTip(replayed ? markup::toolTip(replayed->message) : QString());
    if (replayed) {
        const char* computed = replayed->mismatch ? "error" : "success";
        html += kDot + styled(replayed->outcome == Outcome::Computed ? computed : "muted",
                              text(replayed->message.substr(0, replayed->message.find('\n')), 72));
    }
    setMarkup("<p style='white-space: pre'>" + html + "</p>");
}

}  // namespace traceglass
