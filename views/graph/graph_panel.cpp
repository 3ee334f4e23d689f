#include "views/graph/graph_panel.h"

#include <QScopedValueRollback>
#include <QVBoxLayout>
#include <algorithm>
#include <utility>

#include "core/tensor/error.h"
#include "views/controls/output_path.h"
#include "views/graph/graph_canvas.h"
#include "views/graph/graph_export.h"
#include "views/workspace/job.h"
#include "views/workspace/workspace.h"

namespace traceglass {
namespace {

constexpr double kZoomStep = 1.25;

Refold setAll(bool isOpen) {
    return [isOpen](const Outline& outline, Openness& open) {
        open = Openness(outline.groups().size(), isOpen);
    };
}

Refold openAround(const Selection& selection) {
    return [selection](const Outline& outline, Openness& open) {
        open_around(outline, memberOf(outline, selection), open);
    };
}

bool isShown(const Drawing& drawing, const Selection& selection) {
    const Member member = memberOf(*drawing.outline, selection);
    const NodeId node = nodeOf(drawing, selection);
    return !node || drawing.graph.nodes[node].group == member.group;
}

/// The box of a node, with the steps of the finding that `selection` is about.
QRectF boxWithFinding(const Drawing& drawing, NodeId node, const Selection& selection) {
    QRectF area = toQt(drawing.graph.nodes[node].box);
    if (selection.finding >= 0) {
        for (const StepId step : steps_of(drawing.document->analysis.findings[selection.finding])) {
            area |= toQt(drawing.graph.nodes[drawing.graph.step_nodes[step]].box);
        }
    }
    return area;
}

QString messageFor(const Graph& graph) {
    if (graph.nodes.empty()) {
        return GraphPanel::tr("The trace has no steps.");
    }
    if (!graph.trouble.empty()) {
        return GraphPanel::tr("Laid out without Graphviz: %1").arg(graph.trouble.c_str());
    }
    return {};
}

}  // namespace

GraphPanel::GraphPanel(Workspace& workspace, QWidget* parent)
    : QWidget(parent), workspace_(workspace), canvas_(new GraphCanvas(this)), job_(new Job(this)) {
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(canvas_);
    setFocusProxy(canvas_);
    setMinimumSize(240, 160);

    connect(&workspace, &Workspace::documentChanged, this, &GraphPanel::showDocument);
    connect(&workspace, &Workspace::selectionChanged, this, &GraphPanel::showSelection);
    connect(&workspace, &Workspace::currentStepChanged, this,
            [this] { canvas_->setCurrentStep(workspace_.currentStep()); });
    connect(canvas_, &GraphCanvas::clicked, this, &GraphPanel::pick);
    connect(canvas_, &GraphCanvas::toggled, this, &GraphPanel::toggle);
    connect(job_, &Job::failed, this, [this](const QString& message) {
        changes_.clear();
        canvas_->unsetCursor();
        canvas_->setMessage(tr("The graph could not be drawn: %1").arg(message));
    });
    connect(job_, &Job::finished, this, [this] {
        if (isSettled()) {
            emit settled();
        }
    });
    showDocument();
    showSelection();
}

// The layout measures text, which it must not do once the application is gone.
GraphPanel::~GraphPanel() {
    stop_.request_stop();
    drafter_->wait();
}

void GraphPanel::expandAll() {
    refold(setAll(true), [this] { frameSelection(); });
}

void GraphPanel::collapseAll() {
    refold(setAll(false), [this] { frameSelection(); });
}

void GraphPanel::fit() {
    aim_ = [this] { canvas_->holdCamera(&Camera::fit); };
    aim_();
}

void GraphPanel::zoomIn() {
    zoom(kZoomStep);
}

void GraphPanel::zoomOut() {
    zoom(1 / kZoomStep);
}

bool GraphPanel::isSettled() const {
    return !job_->isPending();
}

void GraphPanel::exportTo(const QString& path) const {
    if (!canvas_->drawing()) {
        throw Error("there is no graph to export yet");
    }
    refuseToOverwrite(*canvas_->drawing()->document, path);
    exportGraph(canvas_->drawing()->graph, path);
}

void GraphPanel::refold(Refold change, std::function<void()> aim) {
    if (!workspace_.document()) {
        return;
    }
    changes_.push_back(std::move(change));
    aim_ = std::move(aim);
    std::exchange(stop_, {}).request_stop();
    canvas_->setCursor(Qt::BusyCursor);
    job_->run(
        [drafter = drafter_, document = workspace_.document(), last = canvas_->drawing(),
         changes = changes_,
         stop = stop_.get_token()] { return drafter->draw(document, last.get(), changes, stop); },
        [this](std::shared_ptr<const Drawing> drawing) { display(std::move(drawing)); });
}

void GraphPanel::display(std::shared_ptr<const Drawing> drawing) {
    changes_.clear();
    canvas_->unsetCursor();
    canvas_->setMessage(messageFor(drawing->graph));
    canvas_->setDrawing(std::move(drawing));
    markSelection();
    aim_();
}

// The workspace signals the selection next, which asks for the first picture.
void GraphPanel::showDocument() {
    stop_.request_stop();
    job_->cancel();
    changes_.clear();
    canvas_->setDrawing(nullptr);
    canvas_->setCurrentStep(workspace_.currentStep());
    canvas_->setMessage(workspace_.document() ? tr("Laying out the graph…") : QString());
}

void GraphPanel::showSelection() {
    if (picking_ || !workspace_.document()) {
        return;
    }
    pickedGroup_ = {};
    const Selection selection = workspace_.selection();
    if (!canvas_->drawing()) {
        refold(openAround(selection), [this] { frameSelection(); });
        return;
    }
    const auto reveal = [this] {
        if (const NodeId node = canvas_->selected()) {
            const Drawing& drawing = *canvas_->drawing();
            canvas_->moveCamera([&](Camera& camera) {
                camera.reveal(boxWithFinding(drawing, node, workspace_.selection()));
                camera.reveal(toQt(drawing.graph.nodes[node].box));
            });
        }
    };
    markSelection();
    if (isSettled() && isShown(*canvas_->drawing(), selection)) {
        reveal();
    } else {
        refold(openAround(selection), reveal);
    }
}

void GraphPanel::markSelection() {
    const Drawing& drawing = *canvas_->drawing();
    canvas_->setSelected(pickedGroup_ ? drawing.graph.group_nodes[pickedGroup_]
                                      : nodeOf(drawing, workspace_.selection()));
}

// With nothing wrong and nothing chosen, a graph is read from its top.
void GraphPanel::frameSelection() {
    const Drawing& drawing = *canvas_->drawing();
    const Selection& selection = workspace_.selection();
    if (drawing.graph.nodes.empty()) {
        return;
    }
    const bool fromTop =
        !canvas_->selected() ||
        (drawing.document->analysis.clean() && selection == Selection::initial(*drawing.document));
    const NodeId node = fromTop ? NodeId(0) : canvas_->selected();
    const QRectF box = toQt(drawing.graph.nodes[node].box);
    const QRectF focus = fromTop ? box : boxWithFinding(drawing, node, selection);
    canvas_->holdCamera([focus, box](Camera& camera) { camera.frame(focus, box); });
}

// A stub is a link to where its value comes from, and so counts as a selection from elsewhere.
void GraphPanel::pick(NodeId node) {
    const std::shared_ptr<const Drawing> drawing = canvas_->drawing();
    {
        const QScopedValueRollback picking(picking_, true);
        workspace_.select(selectionOf(*drawing, node));
    }
    if (drawing->graph.nodes[node].kind == NodeKind::Arrival) {
        showSelection();
    } else {
        pickedGroup_ = drawing->graph.nodes[node].group;
        canvas_->setSelected(node);
    }
}

void GraphPanel::toggle(NodeId id, const QPointF& point) {
    const Node& node = canvas_->drawing()->graph.nodes[id];
    const GroupId group = node.group;
    const QPointF within = canvas_->camera().toGraph(point) - toQt(node.box).topLeft();
    refold(
        [group, opens = node.kind == NodeKind::Closed](const Outline&, Openness& open) {
            open[group] = opens;
        },
        [this, group, within, point] {
            const Graph& graph = canvas_->drawing()->graph;
            const QRectF box = toQt(graph.nodes[graph.group_nodes[group]].box);
            const QPointF kept(within.x() < box.width() ? within.x() : box.width() / 2,
                               within.y() < box.height() ? within.y() : box.height() / 2);
            canvas_->moveCamera([&](Camera& camera) { camera.pin(box.topLeft() + kept, point); });
        });
}

void GraphPanel::zoom(double factor) {
    const QPointF middle = QRectF(canvas_->rect()).center();
    canvas_->moveCamera([&](Camera& camera) { camera.zoom(factor, middle); });
}

}  // namespace traceglass
