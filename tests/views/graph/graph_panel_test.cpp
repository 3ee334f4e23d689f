#include "views/graph/graph_panel.h"

#include <QSignalSpy>
#include <QTemporaryDir>
#include <QTest>
#include <QToolTip>
#include <QWheelEvent>
#include <QXmlStreamReader>
#include <algorithm>
#include <stdexcept>

#include "core/engine/engine.h"
#include "views/graph/graph_canvas.h"
#include "views/graph/minimap.h"
#include "views/workspace/workspace.h"

using namespace traceglass;

namespace {

constexpr const char* kMarkupName = "<b>x&amp;</b>";
constexpr const char* kBlocks = "h.0 … h.5 ×6";

/// Six blocks of three steps, a healthy output, and one whose data went through a vector.
void recordModel(const QString& path) {
    const Tensor given = randn({2, 4});
    Recording recording(path.toStdString());
    Tensor x = recording.input(given, kMarkupName);
    {
        const NamedScope model("model", "Model");
        for (int i = 0; i < 6; ++i) {
            const NamedScope block("h." + std::to_string(i), "Block");
            x = x + tanh(x * 2);
        }
        x = sigmoid(x);
    }
    recording.output(relu(x), "healthy");
    recording.output(tensor(to_vector<float>(x)) * 3, "lost");
}

QByteArray contentsOf(const QString& path) {
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

bool isClose(const QPointF& a, const QPointF& b) {
    return (a - b).manhattanLength() <= 2;
}

}  // namespace

class GraphPanelTest : public QObject {
    Q_OBJECT

    void settle() {
        if (!panel_->isSettled()) {
            QVERIFY(QSignalSpy(panel_.get(), &GraphPanel::settled).wait(60'000));
        }
    }

    NodeId find(const std::string& title) const {
        const auto& nodes = canvas_->drawing()->graph.nodes;
        const auto found = std::ranges::find_if(
            nodes, [&](const Node& node) { return node.caption.title == title; });
        return found == nodes.end() ? NodeId() : NodeId(found - nodes.begin());
    }

    QRectF boxOf(const std::string& title) const {
        if (!find(title)) {
            throw std::out_of_range("no node is titled " + title);
        }
        return canvas_->boxOf(find(title));
    }

    QPoint middleOf(const std::string& title) const { return boxOf(title).center().toPoint(); }
    bool isInView(const QRectF& box) const { return QRectF(canvas_->rect()).contains(box); }

    void click(const QPoint& point) {
        QTest::mouseClick(canvas_, Qt::LeftButton, {}, point);
        settle();
    }

    QTemporaryDir folder_;
    std::shared_ptr<const Document> document_;
    std::unique_ptr<Workspace> workspace_;
    std::unique_ptr<GraphPanel> panel_;
    GraphCanvas* canvas_ = nullptr;

private slots:
    void initTestCase() {
        recordModel(folder_.filePath("model.tgtrace"));
        document_ = std::make_shared<Document>(folder_.filePath("model.tgtrace").toStdString());
    }

    void init() {
        panel_.reset();
        workspace_ = std::make_unique<Workspace>();
        panel_ = std::make_unique<GraphPanel>(*workspace_);
        canvas_ = panel_->findChild<GraphCanvas*>();
        panel_->resize(900, 650);
        panel_->show();
        workspace_->setDocument(document_);
        QVERIFY(!panel_->isSettled());
        settle();
    }

    void cleanupTestCase() { panel_.reset(); }

    void firstPictureShowsTheDeadOutputAndItsCause() {
        QCOMPARE(canvas_->selected(), find("lost"));
        QVERIFY(isInView(boxOf("lost")));
        QVERIFY(isInView(boxOf("to_vector()")));
        QVERIFY(canvas_->camera().scale() > 0.7);
        QCOMPARE(canvas_->drawing()->graph.trouble, "");
    }

    void clickSelectsThroughTheWorkspace() {
        click(middleOf("sigmoid"));
        QCOMPARE(workspace_->selection(), Selection::ofStep(*document_, StepId(18)));
        click(middleOf("healthy"));
        QCOMPARE(document_->trace().bindings.at(workspace_->selection().binding).name, "healthy");
        QCOMPARE(canvas_->selected(), find("healthy"));
    }

    void disclosureMarkOpensAndClosesInPlace() {
        const QPointF corner = boxOf(kBlocks).topLeft();
        const QPoint mark = (corner + QPointF(20, 12)).toPoint();
        click(mark);
        QVERIFY(find("h.3"));
        QVERIFY(isClose(boxOf(kBlocks).topLeft(), corner));
        click(mark);
        QVERIFY(!find("h.3"));
        QVERIFY(isClose(boxOf(kBlocks).topLeft(), corner));
    }

    void doubleClickOpensUnderThePointer() {
        const QPoint point = middleOf(kBlocks);
        QTest::mouseDClick(canvas_, Qt::LeftButton, {}, point);
        settle();
        QVERIFY(find("h.0"));
        QVERIFY(boxOf(kBlocks).contains(point));
    }

    void enterOpensAndClosesWhatWasClicked() {
        click(middleOf(kBlocks));
        QVERIFY(!find("h.0"));
        for (const bool opens : {true, false}) {
            QTest::keyClick(canvas_, Qt::Key_Return);
            settle();
            QCOMPARE(bool(find("h.0")), opens);
        }
    }

    void selectionFromElsewhereIsOpenedAndScrolledTo() {
        for (int i = 0; i < 3; ++i) {
            panel_->zoomIn();
        }
        workspace_->select(Selection::ofStep(*document_, StepId(16)));
        settle();
        QCOMPARE(canvas_->selected(), find("tanh"));
        QCOMPARE(canvas_->drawing()->graph.nodes[canvas_->selected()].step, StepId(16));
        QVERIFY(isInView(boxOf("tanh")));
    }

    void newerRequestSupersedesAnOlderOne() {
        const QSignalSpy settled(panel_.get(), &GraphPanel::settled);
        panel_->expandAll();
        panel_->collapseAll();
        settle();
        QCOMPARE(settled.count(), 1);
        QVERIFY(find("model"));
        QVERIFY(!find("sigmoid"));
    }

    void wheelZoomsAroundThePointerAndDragPans() {
        const QRectF before = boxOf("sigmoid");
        QWheelEvent wheel(before.center(), {}, {}, {0, 240}, {}, {}, Qt::NoScrollPhase, false);
        QCoreApplication::sendEvent(canvas_, &wheel);
        QVERIFY(boxOf("sigmoid").width() > before.width() * 1.2);
        QVERIFY(isClose(boxOf("sigmoid").center(), before.center()));

        const Selection selection = workspace_->selection();
        const QPoint start = before.center().toPoint();
        const QPoint shift(70, -40);
        QTest::mousePress(canvas_, Qt::LeftButton, {}, start);
        QTest::mouseMove(canvas_, start + shift);
        QTest::mouseRelease(canvas_, Qt::LeftButton, {}, start + shift);
        QVERIFY(isClose(boxOf("sigmoid").center(), before.center() + shift));
        QCOMPARE(workspace_->selection(), selection);
    }

    void minimapAndFitMoveTheView() {
        panel_->expandAll();
        settle();
        QVERIFY(!isInView(boxOf(kMarkupName)));
        auto* minimap = panel_->findChild<Minimap*>();
        QVERIFY(minimap->isVisible());
        QTest::mouseClick(minimap, Qt::LeftButton, {}, {minimap->width() / 2, 10});
        QVERIFY(isInView(boxOf(kMarkupName)));
        QVERIFY(!isInView(boxOf("lost")));
        panel_->fit();
        QVERIFY(isInView(boxOf(kMarkupName)));
        QVERIFY(isInView(boxOf("lost")));
    }

    void stepsThatHaveNotRunAreDimmed() {
        const auto look = [&](const char* title) {
            return canvas_->grab(boxOf(title).toRect()).toImage();
        };
        const QImage earlier = look(kBlocks);
        const QImage later = look("mul");
        workspace_->stepTo(StepId(19));
        settle();
        QCOMPARE(look(kBlocks), earlier);
        QVERIFY(look("mul") != later);
    }

    void toolTipShowsANameAsText() {
        QHelpEvent help(QEvent::ToolTip, middleOf(kMarkupName), {});
        QCoreApplication::sendEvent(canvas_, &help);
        QVERIFY2(QToolTip::text().contains("&lt;b&gt;x&amp;amp;&lt;/b&gt;: CPUFloatType{2,4}"),
                 qPrintable(QToolTip::text()));
    }

    void exportsEachFormat() {
        for (const char* name : {"graph.svg", "graph.png", "graph.pdf", "graph.dot"}) {
            panel_->exportTo(folder_.filePath(name));
        }
        QStringList texts;
        QXmlStreamReader svg(contentsOf(folder_.filePath("graph.svg")));
        while (!svg.atEnd()) {
            if (svg.readNext() == QXmlStreamReader::StartElement && svg.name() == u"text") {
                texts << svg.readElementText();
            }
        }
        QVERIFY(!svg.hasError());
        QVERIFY(texts.contains(kMarkupName));
        QVERIFY(texts.contains(kBlocks));
        QVERIFY(QImage(folder_.filePath("graph.png")).height() >
                canvas_->drawing()->graph.bounds.height);
        QVERIFY(contentsOf(folder_.filePath("graph.pdf")).startsWith("%PDF"));
        QVERIFY(contentsOf(folder_.filePath("graph.dot")).contains("outside the trace"));
    }

    void exportFailsWithAnError() {
        QVERIFY_THROWS_EXCEPTION(Error, panel_->exportTo(folder_.filePath("graph.txt")));
        QVERIFY_THROWS_EXCEPTION(Error, panel_->exportTo(folder_.filePath("missing/graph.svg")));
        QVERIFY(QFile::link(folder_.filePath("model.tgtrace"), folder_.filePath("link.svg")));
        QVERIFY_THROWS_EXCEPTION(Error, panel_->exportTo(folder_.filePath("link.svg")));
        QVERIFY(contentsOf(folder_.filePath("model.tgtrace")).startsWith("SQLite"));
    }

    void stubLeadsToItsSource() {
        const std::string path = folder_.filePath("loop.tgtrace").toStdString();
        const Tensor given = randn({2, 4});
        {
            Recording recording(path);
            Tensor x = recording.input(given, "x");
            const Tensor mask = sign(x);
            for (int i = 0; i < 20; ++i) {
                x = tanh(x) * mask;
            }
            recording.output(x, "out");
        }
        const auto loop = std::make_shared<const Document>(path);
        workspace_->setDocument(loop, Selection::ofStep(*loop, StepId(40)));
        settle();
        QVERIFY(!isInView(boxOf("sign")));
        const Graph& graph = canvas_->drawing()->graph;
        NodeId stub(graph.nodes.size() - 1);
        while (stub &&
               (graph.nodes[stub].kind != NodeKind::Arrival || !isInView(canvas_->boxOf(stub)))) {
            --stub.index;
        }
        QVERIFY(stub);
        click(canvas_->boxOf(stub).center().toPoint());
        QCOMPARE(workspace_->selection().step, StepId(0));
        QVERIFY(isInView(boxOf("sign")));
    }

    void emptyTraceSaysSo() {
        Recording(folder_.filePath("empty.tgtrace").toStdString()).finish();
        workspace_->setDocument(
            std::make_shared<Document>(folder_.filePath("empty.tgtrace").toStdString()));
        settle();
        click({50, 50});
        panel_->fit();
        QCOMPARE(canvas_->accessibleDescription(), "The trace has no steps.");
    }
};

QTEST_MAIN(GraphPanelTest)
#include "graph_panel_test.moc"
