// Gives Qt's own controls the look of the theme.
#pragma once

#include "views/theme/theme.h"

namespace traceglass {

/// Sets the theme's mode, and styles every widget of the application to match.
void setAppearance(Theme::Mode mode);

}  // namespace traceglass
