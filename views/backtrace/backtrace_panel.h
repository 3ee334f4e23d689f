// The backtrace of the selection's step.
#pragma once

#include "views/controls/row_view.h"
#include "views/workspace/workspace.h"

namespace traceglass {

class BacktracePanel : public RowView {
public:
    explicit BacktracePanel(Workspace& workspace);
};

}  // namespace traceglass
