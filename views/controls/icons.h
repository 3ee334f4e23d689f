// The line drawings in resources/icons, sharp at any scale and in any colour.
#pragma once

#include <QColor>
#include <QIcon>
#include <optional>

#include "views/theme/theme.h"

namespace traceglass {

/// Without a colour, the icon follows the theme's text.
QIcon icon(const QString& name, const QColor& color = {});

/// The sign and the tone of a severity, or of success if there is none.
QIcon severityIcon(std::optional<Severity> severity);
const Tone& severityTone(std::optional<Severity> severity);

QIcon applicationIcon();

}  // namespace traceglass
