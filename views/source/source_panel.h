// The source of the workspace's frame, with the lines of the selected finding and of its cause.
#pragma once

#include <QWidget>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "views/source/source_model.h"
#include "views/workspace/workspace.h"

class QLabel;

namespace traceglass {

class Job;
class SourceView;

/// A cause that is in another file, or too far away to be seen as well, gets a view of its own.
class SourcePanel : public QWidget {
public:
    explicit SourcePanel(Workspace& workspace);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    using Listings = std::map<std::string, std::shared_ptr<const Listing>>;

    /// The line of the selected finding's cause while the finding's own line is shown; else none.
    FrameId causeFrame() const;

    void load();
    void showFrame();
    void showCause(const QModelIndex& line);
    std::vector<LineMark> marksIn(const std::string& file) const;

    /// Fills `view` with the frame's file, and returns the row of its line if the trace holds it.
    QModelIndex fill(SourceView& view, FrameId frame);

    Workspace& workspace_;
    Job* job_;
    Listings listings_;
    QLabel* placeholder_;
    SourceView* view_;
    SourceView* causeView_;
    QWidget* causeTitle_;
};

}  // namespace traceglass
