#include "views/steps/steps_panel.h"

#include <utility>

#include "views/steps/step_tree_model.h"

namespace traceglass {
namespace {

/// With this few rows at the top, the scopes among them start open.
constexpr int kFewRows = 12;

}  // namespace

StepsPanel::StepsPanel(Workspace& workspace)
    : RowView(tr("Steps"), new StepTreeModel), workspace_(workspace) {
    setRootIsDecorated(true);
    setPlaceholder(tr("The program took no steps."));
    connect(&workspace, &Workspace::documentChanged, this, &StepsPanel::showDocument);
    connect(&workspace, &Workspace::selectionChanged, this, &StepsPanel::showSelection);
    connect(&workspace, &Workspace::currentStepChanged, this, [this] {
        steps().setCurrentStep(workspace_.currentStep());
        viewport()->update();
    });
    connect(this, &RowView::chosen, this, [this](const QModelIndex& index) {
        revealed_.clear();
        if (const auto selection = steps().selectionAt(index)) {
            workspace_.select(*selection);
        }
    });
}

StepTreeModel& StepsPanel::steps() const {
    return static_cast<StepTreeModel&>(*model());
}

void StepsPanel::showDocument() {
    const auto& document = workspace_.document();
    revealed_.clear();
    steps().setDocument(document);
    setWindowTitle(tr("Steps · %L1").arg(document ? document->trace().steps.size() : 0));
    if (steps().rowCount() <= kFewRows) {
        for (int row = 0; row < steps().rowCount(); ++row) {
            const QModelIndex index = steps().index(row, 0);
            setExpanded(index, steps().rowCount(index) <= 2 * kFewRows);
        }
    }
}

void StepsPanel::showSelection() {
    const QModelIndex index = steps().indexOf(workspace_.selection());
    QModelIndexList revealed;
    for (QModelIndex above = index.parent(); above.isValid(); above = above.parent()) {
        if (revealed_.removeOne(above) || !isExpanded(above)) {
            revealed.append(above);
        }
    }
    for (const QModelIndex& left : std::exchange(revealed_, revealed)) {
        collapse(left);
    }
    showRow(index);
}

}  // namespace traceglass
