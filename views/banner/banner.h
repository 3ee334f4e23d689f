// The verdict on the whole trace, across the top of the window.
#pragma once

#include "views/controls/callout.h"

namespace traceglass {

class Banner : public Callout {
public:
    explicit Banner(Workspace& workspace);

private:
    void showVerdict(const Document& document);
};

}  // namespace traceglass
