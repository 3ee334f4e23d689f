// The graph of the workspace's trace, with scopes that open and close in place.
#pragma once

#include <QWidget>
#include <functional>
#include <memory>
#include <stop_token>
#include <vector>

#include "views/graph/drawing.h"

namespace traceglass {

class GraphCanvas;
class Job;
class Workspace;

class GraphPanel : public QWidget {
    Q_OBJECT

public:
    explicit GraphPanel(Workspace& workspace, QWidget* parent = nullptr);
    ~GraphPanel() override;

    void expandAll();
    void collapseAll();
    void fit();
    void zoomIn();
    void zoomOut();

    /// Whether it shows all that has been asked of it. Layout is done in the background.
    bool isSettled() const;

    /// Saves the graph, as far as it is open, as .svg, .png, .pdf or .dot. Throws `Error`.
    void exportTo(const QString& path) const;

signals:
    void settled();

private:
    /// Folds the graph anew after `change`, and then calls `aim` to place the camera.
    void refold(Refold change, std::function<void()> aim);
    void display(std::shared_ptr<const Drawing> drawing);

    void showDocument();
    void showSelection();
    void markSelection();
    void frameSelection();
    void pick(NodeId node);
    void toggle(NodeId id, const QPointF& point);
    void zoom(double factor);

    Workspace& workspace_;
    GraphCanvas* canvas_;
    Job* job_;
    std::shared_ptr<Drafter> drafter_ = std::make_shared<Drafter>();
    std::stop_source stop_;
    std::vector<Refold> changes_;  ///< Those that are not yet shown.
    std::function<void()> aim_;
    bool picking_ = false;  ///< The selection that is being made comes from this panel.
    GroupId pickedGroup_;   ///< A group that was clicked; not all can be a selection.
};

}  // namespace traceglass
