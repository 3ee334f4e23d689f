// The one object that panels share. They change it and hear its signals, and never call each other.
#pragma once

#include <QObject>
#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "core/replay/step_replay.h"
#include "views/workspace/document.h"
#include "views/workspace/selection.h"

namespace traceglass {

class Workspace : public QObject {
    Q_OBJECT

public:
    using QObject::QObject;

    /// Null until a trace is opened.
    const std::shared_ptr<const Document>& document() const { return document_; }

    /// Replaces the document, the selection and the current step together, and only then signals
    /// each, in that order. The selection is `Selection::initial` unless one is given.
    void setDocument(std::shared_ptr<const Document> document,
                     const std::optional<Selection>& selection = {});

    const Selection& selection() const { return history_[position_]; }
    void select(const Selection& selection);

    /// Moving through earlier selections, as a browser does through pages.
    bool canGoBack() const { return position_ > 0; }
    bool canGoForward() const { return position_ + 1 < history_.size(); }
    void goBack();
    void goForward();

    /// The frame whose source is shown. Each new selection sets it to its step's line.
    FrameId frame() const { return frame_; }
    void setFrame(FrameId frame);

    /// The last step that has run. It is the trace's last on opening, and none if it has no steps.
    StepId currentStep() const { return currentStep_; }

    /// Makes `step` current and selects it. A run of such moves is one entry in the history.
    void stepTo(StepId step);

    /// What running the current step again gave; nothing until that is known.
    const std::optional<ReplayedStep>& replayed() const { return replayed_; }
    void setReplayed(ReplayedStep replayed);

signals:
    void documentChanged();
    void selectionChanged();
    void frameChanged();
    void currentStepChanged();
    void replayedChanged();

    /// The user has moved to the current step, which is therefore to be run again.
    void stepped();

    /// Something that the user asked for could not be done. Anyone may signal it.
    void problem(const QString& message);

private:
    void moveInHistory(std::size_t position);
    FrameId selectedLine() const;

    std::shared_ptr<const Document> document_;
    std::vector<Selection> history_{Selection()};
    std::size_t position_ = 0;
    bool stepping_ = false;  ///< The selection came from `stepTo`.
    FrameId frame_;
    StepId currentStep_;
    std::optional<ReplayedStep> replayed_;
};

}  // namespace traceglass
