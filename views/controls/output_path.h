// Choosing where to write a file.
#pragma once

#include <QString>
#include <QStringList>

#include "views/workspace/document.h"

class QWidget;

namespace traceglass {

/// Asks the user. Each filter reads `Name (*.suffix)`, and the chosen one supplies a missing
/// suffix. Empty if the user cancels.
QString askForOutputPath(QWidget* parent, const QString& title, const QString& name,
                         const QStringList& filters);

/// Throws if `path` is the document's own file, under any name.
void refuseToOverwrite(const Document& document, const QString& path);

}  // namespace traceglass
