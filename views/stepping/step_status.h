// Says which step is current, and whether it was re-executed or is shown as recorded.
#pragma once

#include "views/controls/rich_text.h"

namespace traceglass {

class StepStatus : public RichText {
public:
    explicit StepStatus(Workspace& workspace);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void refresh();

    Workspace& workspace_;
};

}  // namespace traceglass
