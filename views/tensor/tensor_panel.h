// The selected step or scope, and the selection's tensor.
#pragma once

#include <QScrollArea>
#include <QTimer>

#include "views/tensor/contents.h"
#include "views/tensor/descriptions.h"
#include "views/workspace/workspace.h"

namespace traceglass {

class Callout;
class ContentsView;
class Job;
class RichText;

/// A tensor's description and its elements change together, so that neither is ever shown with the
/// other's predecessor.
class TensorPanel : public QScrollArea {
public:
    explicit TensorPanel(Workspace& workspace);

    /// Asks for a path, and saves the tensor there as .npy.
    QAction* exportAction() const { return export_; }

private:
    /// The selection's tensor as re-executing the current step gave it; undefined if it did not.
    Tensor reexecuted() const;

    void load();
    void display(Contents contents, ElementSource source = ElementSource::Absent);
    void exportTensor();

    Workspace& workspace_;
    Job* loading_;
    QTimer patience_;  ///< Runs out when loading takes long enough to be worth a word.
    QAction* export_;
    RichText* call_;
    Callout* error_;
    QWidget* divider_;
    RichText* value_;
    ContentsView* contents_;
};

}  // namespace traceglass
