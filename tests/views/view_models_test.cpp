// The item models and the plain functions behind the panels.
#include <QAbstractItemModelTester>
#include <QSemaphore>
#include <QTemporaryDir>
#include <QTest>
#include <QThreadPool>
#include <cmath>
#include <random>

#include "core/engine/engine.h"
#include "tests/views/sample_traces.h"
#include "views/backtrace/backtrace_model.h"
#include "views/controls/row_roles.h"
#include "views/findings/findings_model.h"
#include "views/outputs/outputs_model.h"
#include "views/source/source_model.h"
#include "views/stepping/moves.h"
#include "views/steps/step_tree_model.h"
#include "views/tensor/cells_model.h"
#include "views/tensor/heat_grid.h"
#include "views/workspace/job.h"
#include "views/workspace/workspace.h"

using namespace traceglass;

namespace {

/// The rows beneath `parent`, with their children in brackets.
QString outline(const QAbstractItemModel& model, const QModelIndex& parent = {}) {
    QStringList rows;
    for (int row = 0; row < model.rowCount(parent); ++row) {
        const QModelIndex index = model.index(row, 0, parent);
        const QString inner = outline(model, index);
        rows.append(index.data().toString() + (inner.isEmpty() ? "" : "[" + inner + "]"));
    }
    return rows.join(' ');
}

QStringList tokensOf(const ListedLine& line, Token::Kind kind) {
    QStringList texts;
    for (const Token& token : line.tokens) {
        if (token.kind == kind) {
            texts.append(line.text.mid(token.start, token.length));
        }
    }
    return texts;
}

}  // namespace

class ViewModelsTest : public QObject {
    Q_OBJECT

    template <typename Record>
    std::shared_ptr<const Document> document(Record record) {
        const std::string path = folder_.filePath(QString::number(++count_)).toStdString();
        record(path);
        return std::make_shared<const Document>(path);
    }

    QTemporaryDir folder_;
    int count_ = 0;
    std::shared_ptr<const Document> nested_;

private slots:
    void initTestCase() {
        nested_ = document([](const auto& path) { samples::recordNested(path); });
    }

    void the_step_tree_nests_steps_in_their_scopes() {
        StepTreeModel model;
        const QAbstractItemModelTester tester(&model);
        model.setDocument(nested_);
        QCOMPARE(outline(model), "add net[first[mul inner[relu add]] second[mul add] sub] mul");
        QCOMPARE(model.index(0, 0).data(kNoteRole), "2×2");
        QCOMPARE(model.index(1, 0).data(kNoteRole), "1–6");
        const Selection inner = Selection::ofScope(*nested_, ScopeId(2));
        QCOMPARE(model.indexOf(inner).data(), "inner");
        QVERIFY(model.selectionAt(model.indexOf(inner)) == inner);
        model.setDocument(nullptr);
        QCOMPARE(model.rowCount(), 0);
    }

    void a_long_scope_is_cut_into_ranges_that_reach_every_step() {
        const auto trace = document([](const auto& path) { samples::recordLong(path, 2003); });
        StepTreeModel model;
        const QAbstractItemModelTester tester(&model);
        model.setDocument(trace);
        const QModelIndex loop = model.index(1, 0);
        QCOMPARE(model.rowCount(loop), 3);
        QCOMPARE(model.index(1, 0, loop).data(), "Steps 1001–2000");
        QCOMPARE(model.index(2, 0, loop).data(), "add");
        for (int step = 0; step < 2003; ++step) {
            const Selection selection = Selection::ofStep(*trace, StepId(step));
            QVERIFY(model.selectionAt(model.indexOf(selection)) == selection);
        }
    }

    void only_the_expanded_finding_shows_its_cause_and_help() {
        FindingsModel model;
        const QAbstractItemModelTester tester(&model);
        model.setDocument(document(samples::recordDistantCause));
        QCOMPARE(model.rowCount(), 2);
        const auto card = [&] { return model.index(0).data(FindingsModel::kCardRole).toString(); };
        QVERIFY(card().contains("Cause: ") && card().contains("Help: "));
        model.setExpanded(1);
        QVERIFY(card().contains("sample_traces.cpp:") && !card().contains("Cause: "));
    }

    void outputs_carry_their_verdicts() {
        OutputsModel model;
        const QAbstractItemModelTester tester(&model);
        model.setDocument(nested_);
        QCOMPARE(model.index(0).data(kNoteRole), "← x");
        QCOMPARE(model.indexOf(Selection::ofRef(*nested_, "y")).row(), 0);
        QVERIFY(!model.indexOf(Selection::ofRef(*nested_, "x")).isValid());
        model.setDocument(document(samples::recordDistantCause));
        QCOMPARE(model.index(0).data(kNoteRole), "constant");
    }

    void library_frames_are_folded_and_can_still_be_reached() {
        BacktraceModel model;
        const QAbstractItemModelTester tester(&model);
        model.setStep(nested_, StepId(0));
        const Trace& trace = nested_->trace();
        QVERIFY(model.indexOf(trace.line_of(StepId(0))).data().toString().contains("recordNested"));
        int folded = 0;
        for (FrameId id = trace.steps[StepId(0)].frame; id; id = trace.frames[id].parent) {
            QVERIFY(model.frameAt(model.indexOf(id)) == id);
            QCOMPARE(model.indexOf(id).parent().isValid(), trace.frames[id].library);
            folded += trace.frames[id].library ? 1 : 0;
        }
        QVERIFY(folded > 0);
    }

    void source_shows_gaps_marks_and_tokens() {
        const auto listing = std::make_shared<Listing>(makeListing({
            {"model.py", 1, "def f(x1):  # if 2"},
            {"model.py", 2, "    '''one"},
            {"model.py", 3, "    for two''' + \"#\""},
            {"model.py", 9, "return 1e-5"},
        }));
        SourceModel model;
        const QAbstractItemModelTester tester(&model);
        model.setListing(listing, {{9, Severity::Error, "wrong"}});
        QCOMPARE(model.rowCount(), 5);
        QCOMPARE(model.indexOf(9).row(), 4);
        QVERIFY(!model.indexOf(5).isValid());
        QCOMPARE(model.markAt(model.indexOf(9))->message, "wrong");
        QVERIFY(!model.markAt(model.indexOf(1)));
        QCOMPARE(tokensOf(listing->at(0), Token::Kind::Keyword), QStringList{"def"});
        QCOMPARE(tokensOf(listing->at(0), Token::Kind::Number), QStringList{});
        QCOMPARE(tokensOf(listing->at(2), Token::Kind::String),
                 QStringList({"    for two'''", "\"#\""}));
        QCOMPARE(tokensOf(listing->at(4), Token::Kind::Number), QStringList{"1e-5"});
    }

    void cells_are_the_elements_of_their_slice() {
        const Tensor grid = view(arange(120), {2, 3, 4, 5});
        CellsModel model;
        const QAbstractItemModelTester tester(&model);
        model.setSlice(grid, TensorSlice::parse("[-1, 1:, 2, 3:]", grid.sizes()), {});
        QCOMPARE(model.rowCount(), 2);
        QCOMPARE(model.columnCount(), 2);
        QCOMPARE(model.headerData(1, Qt::Horizontal, Qt::DisplayRole), "4");
        QCOMPARE(model.placeOf(model.index(1, 0)), "[1, 2, 2, 3]");
        QCOMPARE(model.index(1, 0).data(), QString::number(60 + 2 * 20 + 2 * 5 + 3));
    }

    void slices_are_read_as_in_numpy_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("expected");
        QTest::newRow("missing dimensions") << "0, 1" << "[0, 1, :, :]";
        QTest::newRow("ellipsis") << "[..., -1, 2]" << "[:, :, 3, 2]";
        QTest::newRow("bounds are clipped") << "0, 0, -9:9, :-1" << "[0, 0, :, 0:4]";
        QTest::newRow("a range of one") << ":, 2" << "[0, 2, :, :]";
        QTest::newRow("outside") << "0, 3" << "index 3 is outside dimension 1, whose size is 3";
        QTest::newRow("too many") << "0,0,0,0,0" << "expected at most 4 indices, not 5";
        QTest::newRow("three ranges") << "0" << "expected at most two ranges, not 3";
        QTest::newRow("step") << "0, 0, ::2" << "expected a range without a step";
        QTest::newRow("empty range") << "0, 0, 2:2" << "the range 2:2 is empty";
        QTest::newRow("word") << "0, last" << "expected a whole number";
    }

    void slices_are_read_as_in_numpy() {
        const QFETCH(QString, text);
        const QFETCH(QString, expected);
        const Dims sizes{1, 3, 4, 5};
        std::string result;
        try {
            result = TensorSlice::parse(text.toStdString(), sizes).text(sizes);
        } catch (const Error& error) {
            result = error.what();
        }
        QCOMPARE(QString::fromStdString(result).left(expected.size()), expected);
    }

    void the_first_slice_keeps_the_last_two_long_dimensions() {
        const auto initial = [](const Dims& sizes) {
            return TensorSlice::initial(sizes).text(sizes);
        };
        QCOMPARE(initial({8, 16, 768}), "[0, :, :]");
        QCOMPARE(initial({1, 2048, 1, 1}), "[0, :, 0, 0]");
        QCOMPARE(initial({5'000'000}), "[0:1000000]");
        QCOMPARE(initial({}), "[]");
    }

    void one_nan_and_one_infinity_survive_any_shrinking() {
        std::mt19937 random(7);
        const auto upTo = [&](int limit) { return static_cast<int>(random() % limit); };
        for (int round = 0; round < 50; ++round) {
            const int rows = 2 + upTo(90);
            const int columns = 1 + upTo(90);
            std::vector<float> numbers(static_cast<std::size_t>(rows) * columns, 1e30F);
            numbers[upTo(columns)] = NAN;
            numbers[(rows - 1) * columns + upTo(columns)] = -INFINITY;
            const HeatGrid grid = HeatGrid::of(tensor(numbers, {rows, columns}), {}, {40, 40})
                                      .shrunk({}, {1 + upTo(9), 2 + upTo(9)});
            QCOMPARE(std::ranges::count_if(grid.cells, [](double x) { return std::isnan(x); }), 1);
            QCOMPARE(std::ranges::count(grid.cells, -INFINITY), 1);
        }
    }

    void moves_respect_scopes() {
        const auto from = [&](Move move) {
            QList<int> destinations;
            for (int step = 0; step < 8; ++step) {
                destinations.append(destination(nested_->trace(), StepId(step), move).index);
            }
            return destinations;
        };
        QCOMPARE(from(Move::Forward), QList<int>({1, 2, 3, 4, 5, 6, 7, 7}));
        QCOMPARE(from(Move::Back), QList<int>({0, 0, 1, 2, 3, 4, 5, 6}));
        QCOMPARE(from(Move::Over), QList<int>({6, 3, 3, 5, 5, 6, 7, 7}));
        QCOMPARE(from(Move::BackOver), QList<int>({0, 0, 1, 0, 3, 3, 0, 6}));
        QCOMPARE(from(Move::Out), QList<int>({7, 3, 3, 6, 5, 6, 7, 7}));
    }

    void a_run_of_steps_is_one_entry_in_the_history() {
        Workspace workspace;
        workspace.setDocument(nested_);
        const Selection first = workspace.selection();
        for (const int step : {0, 1, 2}) {
            workspace.stepTo(StepId(step));
        }
        workspace.goBack();
        QVERIFY(workspace.selection() == first && !workspace.canGoBack());
        QCOMPARE(workspace.currentStep().index, 2);
        workspace.goForward();
        QCOMPARE(workspace.selection().step.index, 2);
    }

    void a_job_drops_the_result_of_a_replaced_request() {
        QObject owner;
        auto* job = new Job(&owner);
        QSemaphore begun;
        QSemaphore release;
        QList<int> results;
        const auto keep = [&](int result) { results.append(result); };
        job->run(
            [&] {
                begun.release();
                release.acquire();
                return 1;
            },
            keep);
        begun.acquire();
        job->run([] { return 2; }, keep);
        QVERIFY(Job::anyPending(owner));
        release.release();
        QThreadPool::globalInstance()->waitForDone();
        QTRY_VERIFY(!Job::anyPending(owner));
        QCOMPARE(results, QList<int>{2});
    }
};

QTEST_MAIN(ViewModelsTest)
#include "view_models_test.moc"
