#include "views/outputs/outputs_panel.h"

#include "views/outputs/outputs_model.h"

namespace traceglass {
namespace {

QString whyNoOutputs(Ending ending) {
    switch (ending) {
    case Ending::Raised:
        return QObject::tr("None: the program raised.");
    case Ending::Unfinished:
        return QObject::tr("None: the trace is cut short.");
    case Ending::Returned:
        break;
    }
    return QObject::tr("The result holds no tensor.");
}

}  // namespace

OutputsPanel::OutputsPanel(Workspace& workspace) : RowView(tr("Outputs"), new OutputsModel) {
    auto* outputs = static_cast<OutputsModel*>(model());
    connect(&workspace, &Workspace::documentChanged, this, [this, outputs, &workspace] {
        outputs->setDocument(workspace.document());
        const int count = outputs->rowCount();
        setWindowTitle(count > 0 ? tr("Outputs · %L1").arg(count) : tr("Outputs"));
        if (workspace.document()) {
            setPlaceholder(whyNoOutputs(workspace.document()->trace().run.ending));
        }
    });
    connect(&workspace, &Workspace::selectionChanged, this,
            [this, outputs, &workspace] { showRow(outputs->indexOf(workspace.selection())); });
    connect(this, &RowView::chosen, this, [outputs, &workspace](const QModelIndex& index) {
        workspace.select(outputs->selectionAt(index));
    });
}

}  // namespace traceglass
