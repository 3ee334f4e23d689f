// The tree of scopes and steps.
#pragma once

#include "views/controls/row_view.h"
#include "views/workspace/workspace.h"

namespace traceglass {

class StepTreeModel;

/// It opens scopes to reveal the selection, and closes them again when the selection leaves.
class StepsPanel : public RowView {
public:
    explicit StepsPanel(Workspace& workspace);

private:
    StepTreeModel& steps() const;
    void showDocument();
    void showSelection();

    Workspace& workspace_;
    QModelIndexList revealed_;  ///< The rows that were opened for the selection, not by the user.
};

}  // namespace traceglass
