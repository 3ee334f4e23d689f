// What a model can tell a `RowView`, beyond Qt's own roles.
#pragma once

#include <Qt>

namespace traceglass {

/// Quiet text at the right end of the row.
inline constexpr int kNoteRole = Qt::UserRole;

}  // namespace traceglass
