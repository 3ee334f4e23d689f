#include "views/backtrace/backtrace_panel.h"

#include "views/backtrace/backtrace_model.h"

namespace traceglass {

BacktracePanel::BacktracePanel(Workspace& workspace)
    : RowView(tr("Backtrace"), new BacktraceModel) {
    auto* frames = static_cast<BacktraceModel*>(model());
    setWindowTitle(tr("Backtrace"));
    setRootIsDecorated(true);
    setExpandsOnDoubleClick(false);
    connect(&workspace, &Workspace::selectionChanged, this, [this, frames, &workspace] {
        const StepId step = workspace.selection().step;
        frames->setStep(workspace.document(), step);
        setPlaceholder(step ? tr("No backtrace was recorded for this step.")
                            : tr("No step is selected."));
    });
    connect(&workspace, &Workspace::frameChanged, this,
            [this, frames, &workspace] { showRow(frames->indexOf(workspace.frame())); });
    connect(this, &RowView::chosen, this, [frames, &workspace](const QModelIndex& index) {
        if (const FrameId frame = frames->frameAt(index)) {
            workspace.setFrame(frame);
        }
    });
    connect(this, &RowView::clicked, this,
            [this](const QModelIndex& index) { setExpanded(index, !isExpanded(index)); });
}

}  // namespace traceglass
