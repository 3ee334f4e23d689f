#include "views/controls/output_path.h"

#include <QFileDialog>

#include "core/tensor/error.h"

namespace traceglass {

QString askForOutputPath(QWidget* parent, const QString& title, const QString& name,
                         const QStringList& filters) {
    QFileDialog dialog(parent, title);
    const auto useSuffix = [&dialog](const QString& filter) {
        dialog.setDefaultSuffix(filter.section('.', -1).chopped(1));
    };
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setNameFilters(filters);
    useSuffix(filters.first());
    dialog.selectFile(name + '.' + dialog.defaultSuffix());
    QObject::connect(&dialog, &QFileDialog::filterSelected, useSuffix);
    return dialog.exec() == QDialog::Accepted ? dialog.selectedFiles().first() : QString();
}

void refuseToOverwrite(const Document& document, const QString& path) {
    std::error_code missing;
    if (std::filesystem::equivalent(document.file.path(), path.toStdString(), missing)) {
        throw Error("cannot write {}: it is the trace itself", path.toStdString());
    }
}

}  // namespace traceglass
