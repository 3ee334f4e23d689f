#include "views/stepping/stepper.h"

#include <QAction>
#include <utility>

#include "views/controls/icons.h"
#include "views/workspace/job.h"

namespace traceglass {
namespace {

void offerOnToolBar(QAction* action, const QString& iconName, const QString& shortText) {
    action->setIcon(icon(iconName));
    action->setIconText(shortText);
    action->setPriority(QAction::NormalPriority);
}

}  // namespace

Stepper::Stepper(Workspace& workspace, QObject* parent)
    : QObject(parent), workspace_(workspace), job_(new Job(this)) {
    offerOnToolBar(addMove(Move::Start, tr("Go to St&art"), {Qt::SHIFT | Qt::Key_F5}), "to-start",
                   tr("Start"));
    offerOnToolBar(
        addMove(Move::Back, tr("Step &Back"), {Qt::CTRL | Qt::Key_F11, Qt::Key_BracketLeft}),
        "step-back", tr("Back"));
    addMove(Move::BackOver, tr("Step Bac&k Over"), {Qt::CTRL | Qt::Key_F10});
    offerOnToolBar(addMove(Move::Forward, tr("&Step Forward"), {Qt::Key_F11, Qt::Key_BracketRight}),
                   "step", tr("Step"));
    offerOnToolBar(addMove(Move::Over, tr("Step &Over"), {Qt::Key_F10}), "step-over", tr("Over"));
    offerOnToolBar(addMove(Move::Out, tr("Step O&ut"), {Qt::SHIFT | Qt::Key_F11}), "step-out",
                   tr("Out"));
    offerOnToolBar(addMove(Move::End, tr("Go to &End"), {Qt::Key_F5}), "to-end", tr("End"));
    addRunToSelection();

    connect(&workspace, &Workspace::documentChanged, job_, &Job::cancel);
    connect(&workspace, &Workspace::stepped, this, &Stepper::replay);
    connect(job_, &Job::failed, this, [this](const QString& message) {
        workspace_.setReplayed({.message = "not re-executed: " + message.toStdString()});
    });
}

QAction* Stepper::addAction(const QString& text, const QList<QKeySequence>& keys) {
    auto* action = new QAction(text, this);
    action->setShortcuts(keys);
    action->setPriority(QAction::LowPriority);
    action->setEnabled(false);
    actions_.append(action);
    return action;
}

QAction* Stepper::addMove(Move move, const QString& text, const QList<QKeySequence>& keys) {
    QAction* action = addAction(text, keys);
    const auto target = [this, move] {
        const auto& document = workspace_.document();
        return document ? destination(document->trace(), workspace_.currentStep(), move) : StepId();
    };
    connect(action, &QAction::triggered, this, [this, target] { workspace_.stepTo(target()); });
    connect(&workspace_, &Workspace::currentStepChanged, action,
            [this, action, target] { action->setEnabled(target() != workspace_.currentStep()); });
    return action;
}

void Stepper::addRunToSelection() {
    QAction* action = addAction(tr("Go to Se&lection"), {Qt::Key_F4});
    connect(action, &QAction::triggered, this,
            [this] { workspace_.stepTo(workspace_.selection().step); });
    connect(&workspace_, &Workspace::selectionChanged, action,
            [this, action] { action->setEnabled(static_cast<bool>(workspace_.selection().step)); });
}

void Stepper::replay() {
    job_->run([document = workspace_.document(),
               step = workspace_.currentStep()] { return replay_step(document->file, step); },
              [this](ReplayedStep replayed) { workspace_.setReplayed(std::move(replayed)); });
}

}  // namespace traceglass
