#include "views/workspace/workspace.h"

#include <utility>

namespace traceglass {

void Workspace::setDocument(std::shared_ptr<const Document> document,
                            const std::optional<Selection>& selection) {
    // Panels may point into the old document until they have heard of the new one.
    const auto previous = std::exchange(document_, std::move(document));
    history_ = {document_ ? selection.value_or(Selection::initial(*document_)) : Selection()};
    position_ = 0;
    currentStep_ = document_ ? StepId(document_->trace().steps.size() - 1) : StepId();
    replayed_.reset();
    frame_ = selectedLine();
    emit documentChanged();
    moveInHistory(0);
    emit currentStepChanged();
}

void Workspace::select(const Selection& selection) {
    if (selection == this->selection()) {
        setFrame(selectedLine());
        return;
    }
    history_.insert(history_.begin() + position_ + 1, selection);
    history_.resize(position_ + 2);
    moveInHistory(position_ + 1);
}

void Workspace::goBack() {
    if (canGoBack()) {
        moveInHistory(position_ - 1);
    }
}

void Workspace::goForward() {
    if (canGoForward()) {
        moveInHistory(position_ + 1);
    }
}

void Workspace::setFrame(FrameId frame) {
    frame_ = frame;
    emit frameChanged();
}

void Workspace::stepTo(StepId step) {
    currentStep_ = step;
    replayed_.reset();
    const Selection selection = Selection::ofStep(*document_, step);
    if (stepping_) {
        history_[position_] = selection;
        moveInHistory(position_);
        stepping_ = true;
    } else if (selection != this->selection()) {
        select(selection);
        stepping_ = true;
    }
    emit currentStepChanged();
    emit stepped();
}

void Workspace::setReplayed(ReplayedStep replayed) {
    replayed_ = std::move(replayed);
    emit replayedChanged();
}

void Workspace::moveInHistory(std::size_t position) {
    position_ = position;
    stepping_ = false;
    frame_ = selectedLine();
    emit selectionChanged();
    emit frameChanged();
}

FrameId Workspace::selectedLine() const {
    const StepId step = selection().step;
    if (!step) {
        return {};
    }
    const FrameId line = document_->trace().line_of(step);
    return line ? line : document_->trace().steps[step].frame;
}

}  // namespace traceglass
