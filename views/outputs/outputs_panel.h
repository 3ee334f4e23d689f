// The list of outputs.
#pragma once

#include "views/controls/row_view.h"
#include "views/workspace/workspace.h"

namespace traceglass {

class OutputsPanel : public RowView {
public:
    explicit OutputsPanel(Workspace& workspace);
};

}  // namespace traceglass
