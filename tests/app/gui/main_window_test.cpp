// The whole window, driven by keys and clicks, and the program's command line.
#include <QAbstractSlider>
#include <QApplication>
#include <QClipboard>
#include <QDir>
#include <QMimeData>
#include <QProcess>
#include <QTemporaryDir>
#include <QTest>
#include <memory>

#include "core/tensor/elements.h"
#include "core/tensor/npy.h"
#include "tests/app/gui/window_driver.h"
#include "tests/views/sample_traces.h"
#include "views/controls/appearance.h"
#include "views/tensor/heatmap.h"
#include "views/timeline/timeline.h"

#define VERIFY_CONTAINS(text, part) QVERIFY2(QString(text).contains(part), qPrintable(text))

using namespace traceglass;

namespace {

QByteArray bytesOf(const QString& path) {
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

struct Ran {
    int status = 0;
    QString errors;
};

Ran runProgram(const QStringList& arguments) {
    QProcess process;
    process.start(QApplication::applicationDirPath() + "/traceglass-gui", arguments);
    const bool ended =
        process.waitForFinished(120'000) && process.exitStatus() == QProcess::NormalExit;
    return {ended ? process.exitCode() : -1, QString::fromUtf8(process.readAllStandardError())};
}

}  // namespace

class MainWindowTest : public QObject {
    Q_OBJECT

    QString path(const QString& name) const { return folder_.filePath(name); }

    QTemporaryDir folder_;
    std::unique_ptr<WindowDriver> user_;

private slots:
    void initTestCase() {
        qputenv("XDG_CACHE_HOME", path("cache").toUtf8());
        qputenv("XDG_CONFIG_HOME", path("config").toUtf8());
        QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
        samples::recordNested(path("nested.tgtrace").toStdString());
        samples::recordNested(path("bare.tgtrace").toStdString(), ValuesLevel::None);
        samples::recordShapeError(path("raised.tgtrace").toStdString());
        samples::recordDistantCause(path("distant.tgtrace").toStdString());
        samples::recordAssorted(path("assorted.tgtrace").toStdString());
        QVERIFY(QFile::copy(__FILE__, path("text.tgtrace")));
        QVERIFY(QFile::link(path("nested.tgtrace"), path("link.png")));
    }

    void init() {
        setAppearance(Theme::Mode::Light);
        user_ = std::make_unique<WindowDriver>(path("window.ini"));
    }

    void cleanup() {
        user_.reset();
        QFile::remove(path("window.ini"));
    }

    void the_wiped_example_opens_on_its_wiped_output() {
        user_->clickRow("Examples", "A wiped output");
        QCOMPARE(user_->window().size(), QSize(1366, 768));
        VERIFY_CONTAINS(user_->text("Verdict"), "1 of 3 outputs");
        VERIFY_CONTAINS(user_->text("Verdict"), "wiped_output.cpp:");
        QCOMPARE(user_->selectedRow("Findings"), "scores does not depend on any input");
        QCOMPARE(user_->selectedRow("Outputs"), "scores");
        QCOMPARE(user_->selectedRow("Steps"), "zeros out=");
        VERIFY_CONTAINS(user_->selectedRow("Backtrace"), "forward");
        VERIFY_CONTAINS(user_->text("Selected tensor"), "CPUFloatType{4,3}");
        VERIFY_CONTAINS(user_->text("Selected tensor"), "depends on no input");
        QCOMPARE(user_->elements(), QStringList(4, "0 0 0"));
        VERIFY_CONTAINS(user_->markedLines("Source").join('\n'), "{.out = scores}");
    }

    void a_factory_shows_its_options_and_its_out_of_place_form() {
        user_->clickRow("Examples", "A wiped output");
        user_->clickLink("Selected tensor", "zeros out=");
        VERIFY_CONTAINS(user_->text("Selected step or scope"), "dtype=Float");
        user_->chooseFromMenu("Open Out-of-Place Form");
        VERIFY_CONTAINS(user_->text("Message"), "form of wiped.tgtrace. No step writes in place");
        QCOMPARE(user_->selectedRow("Steps"), "zeros");
        QCOMPARE(user_->elements(), QStringList(4, "0 0 0"));
    }

    void a_nan_opens_where_it_was_born_and_not_under_its_outputs_name() {
        samples::recordNan(path("nan.tgtrace").toStdString());
        user_->open(path("nan.tgtrace"));
        QCOMPARE(user_->selectedRow("Steps"), "log");
        VERIFY_CONTAINS(user_->text("Selected tensor"), QRegularExpression("^%.*Made by log"));
        QCOMPARE(user_->text("Element at the cursor"), "[1, 0, 1] = nan");
        user_->clickRow("Outputs", "y");
        VERIFY_CONTAINS(user_->text("Selected tensor"), QRegularExpression("^y.*Made by add"));
    }

    void a_shape_error_opens_on_the_failing_step_with_its_operands() {
        user_->open(path("raised.tgtrace"));
        QCOMPARE(user_->selectedRow("Steps"), "mm");
        QCOMPARE(user_->markedLines("Source"), QStringList{"mm(hidden, weight);"});
        VERIFY_CONTAINS(user_->text("Selected step or scope"), "net.block.mlp");
        VERIFY_CONTAINS(user_->text("Error of the step"), QRegularExpression("2.3.*4.5"));
        QCOMPARE(user_->elements(), QStringList({"3 5 7", "9 11 13"}));

        user_->withFileDialog(path("raised.dot"), [&] { user_->chooseFromMenu("Export Graph…"); });
        for (const char* step : {"mul", "add", "mm"}) {
            VERIFY_CONTAINS(bytesOf(path("raised.dot")), step);
        }

        user_->clickLink("Selected step or scope", "weight");
        QCOMPARE(user_->elements(), QStringList(4, "1 1 1 1 1"));
        QCOMPARE(user_->selectedRow("Steps"), "mm");
        user_->clickRow("Steps", "mul");
        QCOMPARE(user_->elements(), QStringList({"2 4 6", "8 10 12"}));
        QCOMPARE(user_->text("Error of the step"), "");
    }

    void a_distant_cause_is_in_view_beside_its_finding() {
        user_->open(path("distant.tgtrace"));
        VERIFY_CONTAINS(user_->markedLines("Source").join('\n'), "full({2}, total)");
        VERIFY_CONTAINS(user_->markedLines("Source of the cause").join('\n'), "item(sum(x))");
        user_->press(Qt::Key_F8);
        VERIFY_CONTAINS(user_->markedLines("Source").join('\n'), "item(sum(x))");
        QVERIFY(!user_->widget("Source of the cause").isVisible());
        user_->clickRow("Backtrace", "recordDistantCause");
        QCOMPARE(user_->markedLines("Source"), QStringList());
        user_->clickLink("Verdict", "sample_traces.cpp");
        VERIFY_CONTAINS(user_->markedLines("Source").join('\n'), "item(sum(x))");
        user_->clickRow("Findings", "does not depend");
        QCOMPARE(user_->selectedRow("Outputs"), "y");
    }

    void stepping_reexecutes_each_step() {
        user_->open(path("nested.tgtrace"));
        QCOMPARE(user_->text("Current step"), "Step 7 of 0–7");
        VERIFY_CONTAINS(user_->text("Selected tensor"), "y as recorded");
        const std::tuple<QKeySequence, int, QString> moves[] = {
            {Qt::SHIFT | Qt::Key_F5, 0, "2 3"},
            {Qt::Key_F11, 1, "4 6"},
            {Qt::Key_F10, 3, "14 16"},
            {Qt::Key_BracketRight, 4, "42 48"},
            {Qt::SHIFT | Qt::Key_F11, 5, "47 53"},
            {Qt::CTRL | Qt::Key_F10, 3, "14 16"},
            {Qt::CTRL | Qt::Key_F11, 2, "4 6"},
            {Qt::Key_F5, 7, "23 26"},
        };
        for (const auto& [keys, step, firstRow] : moves) {
            user_->press(keys);
            VERIFY_CONTAINS(user_->text("Current step"),
                            QString("Step %1 of 0–7 · re-executed").arg(step));
            VERIFY_CONTAINS(user_->text("Selected tensor"), "re-executed");
            QCOMPARE(user_->elements().value(0), firstRow);
        }
        user_->clickButton("Back");
        QCOMPARE(user_->selectedRow("Steps"), "sub");
    }

    void a_step_that_cannot_be_run_is_not_called_reexecuted() {
        user_->open(path("bare.tgtrace"));
        user_->clickButton("Back");
        QVERIFY(!user_->text("Current step").contains("· re-executed"));
        QVERIFY(!user_->text("Selected tensor").contains("re-executed"));
        VERIFY_CONTAINS(user_->text("Why there are no elements"), "does not hold its elements");
        QCOMPARE(user_->elements(), QStringList());
    }

    void the_timeline_steps_and_selects_findings() {
        user_->open(path("distant.tgtrace"));
        auto& timeline = dynamic_cast<Timeline&>(user_->widget("Timeline"));
        user_->click(timeline, timeline.pointOf(StepId(0)));
        VERIFY_CONTAINS(user_->text("Current step"), "Step 0 ");
        user_->press(Qt::Key_Right);
        VERIFY_CONTAINS(user_->text("Current step"), "Step 1 ");
        user_->click(timeline, timeline.pointOf(StepId(2)));
        QCOMPARE(user_->selectedRow("Outputs"), "y");
        QCOMPARE(timeline.value(), 1);
    }

    void one_selection_drives_all_panels_and_has_a_history() {
        user_->open(path("nested.tgtrace"));
        QCOMPARE(user_->selectedRow("Outputs"), "y");
        user_->clickRow("Steps", "first");
        QCOMPARE(user_->selectedRow("Outputs"), "");
        VERIFY_CONTAINS(user_->text("Selected step or scope"), "net.first Block 3 steps");
        QCOMPARE(user_->elements().value(0), "14 16");
        user_->press(Qt::Key_Down);
        VERIFY_CONTAINS(user_->text("Selected step or scope"), "net.second");
        user_->clickLink("Selected tensor", "add, step 5");
        QCOMPARE(user_->selection().step.index, 5);
        QCOMPARE(user_->selectedRow("Steps"), "add");
        QCOMPARE(user_->text("Current step"), "Step 7 of 0–7");
        user_->press(Qt::ALT | Qt::Key_Left);
        QCOMPARE(user_->selectedRow("Steps"), "second");
        user_->press(Qt::ALT | Qt::Key_Right);
        user_->press(Qt::Key_F4);
        VERIFY_CONTAINS(user_->text("Current step"), "Step 5 ");
    }

    void the_heatmap_and_the_table_share_a_cursor_on_any_slice() {
        user_->open(path("assorted.tgtrace"), "grid");
        VERIFY_CONTAINS(user_->text("Statistics"), "min 0 max 119 mean 59.5");
        auto& heatmap = dynamic_cast<Heatmap&>(user_->widget("Heatmap"));
        QAbstractItemView& table = user_->view("Elements");
        user_->click(heatmap, heatmap.rectOf(table.model()->index(2, 3)).center().toPoint());
        QCOMPARE(table.currentIndex(), table.model()->index(2, 3));
        VERIFY_CONTAINS(user_->text("Element at the cursor"), "[0, 0, 2, 3] = 13");
        QTest::keyClick(&user_->widget("Index along dimension 1"), Qt::Key_End);
        VERIFY_CONTAINS(user_->text("Element at the cursor"), "[0, 2, 2, 3] = 53");

        user_->type("Slice", "[:, :, -1, 0]");
        QCOMPARE(user_->elements(), QStringList({"15 35 55", "75 95 115"}));
        user_->type("Slice", "9, 0");
        VERIFY_CONTAINS(user_->text("Slice error"), "outside dimension 0");
        QCOMPARE(user_->elements().value(0), "15 35 55");
    }

    void unusual_tensors_each_look_right() {
        user_->open(path("assorted.tgtrace"), "scalar");
        QCOMPARE(user_->text("Statistics"), "value 2.5");
        QVERIFY(!user_->widget("Heatmap").isVisible());
        user_->open(path("assorted.tgtrace"), "empty");
        QCOMPARE(user_->text("Why there are no elements"), "It has no elements.");

        user_->open(path("assorted.tgtrace"), "<b>large</b>");
        VERIFY_CONTAINS(user_->text("Selected tensor"), "<b>large</b>");
        QTest::keySequence(&user_->widget("Elements"), QKeySequence::Copy);
        QCOMPARE(QApplication::clipboard()->text(), "9007199254740993");

        user_->open(path("assorted.tgtrace"), "odd");
        VERIFY_CONTAINS(user_->text("Statistics"), "1 NaN · 1 Inf");
        auto& heatmap = dynamic_cast<Heatmap&>(user_->widget("Heatmap"));
        const auto colorOf = [&](int element) {
            const QModelIndex cell = user_->view("Elements").model()->index(element, 0);
            return heatmap.grab().toImage().pixelColor(heatmap.rectOf(cell).center().toPoint());
        };
        QCOMPARE(colorOf(1), theme().colors().nan);
        user_->chooseFromMenu("Dark");
        QVERIFY(theme().isDark());
        QCOMPARE(colorOf(2), theme().colors().infinity);
    }

    void a_tensor_is_exported_whole() {
        user_->open(path("assorted.tgtrace"), "y");
        user_->withFileDialog(path("saved"), [&] { user_->clickButton("Export .npy"); });
        const Tensor saved = load_npy(path("saved.npy").toStdString());
        QVERIFY(saved.sizes() == Dims({2, 3, 4, 5}));
        QCOMPARE(to_double(element_at(saved, {1, 2, 3, 4})), 120);
    }

    void the_start_page_opens_a_file_and_remembers_it() {
        user_->withFileDialog(path("nested.tgtrace"), [&] { user_->clickButton("Open a Trace…"); });
        QCOMPARE(user_->selectedRow("Outputs"), "y");
        user_->press(Qt::CTRL | Qt::Key_W);
        QVERIFY(user_->widget("Recent traces").isVisible());
        user_->clickRow("Recent traces", "nested.tgtrace");
        user_->chooseFromMenu("Backtrace");
        user_->window().resize(780, 700);
        user_->window().close();

        user_.reset();
        user_ = std::make_unique<WindowDriver>(path("window.ini"), QSize());
        QCOMPARE(user_->window().height(), 700);
        user_->widget("Recent traces").setFocus(Qt::TabFocusReason);
        user_->press(Qt::Key_Return);
        QCOMPARE(user_->selectedRow("Outputs"), "y");
        QVERIFY(!user_->widget("Backtrace").isVisible());
        user_->chooseFromMenu("Reset Layout");
        QVERIFY(user_->widget("Backtrace").isVisible());
    }

    void a_dropped_file_is_opened() {
        QMimeData data;
        data.setUrls({QUrl::fromLocalFile(path("raised.tgtrace"))});
        QDragEnterEvent enter({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QDropEvent drop({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QApplication::sendEvent(user_->window().windowHandle(), &enter);
        QApplication::sendEvent(user_->window().windowHandle(), &drop);
        user_->settle();
        QCOMPARE(user_->selectedRow("Steps"), "mm");
    }

    void a_bad_file_gives_a_message_and_keeps_what_was_open() {
        user_->open(path("nested.tgtrace"));
        user_->withFileDialog(path("text.tgtrace"), [&] { user_->press(QKeySequence::Open); });
        VERIFY_CONTAINS(user_->text("Message"), "text.tgtrace");
        QCOMPARE(user_->selectedRow("Outputs"), "y");
        QCOMPARE(user_->elements().value(0), "23 26");
        user_->press(Qt::Key_Escape);
        QCOMPARE(user_->text("Message"), "");
    }

    void a_screenshot_has_its_size_and_theme_and_leaves_no_settings() {
        const QString trace = path("nested.tgtrace");
        const Ran ran = runProgram({trace, "--screenshot", path("light.png"), "--expand-all",
                                    "--export", path("graph.svg")});
        QCOMPARE(ran.errors, "");
        QCOMPARE(ran.status, 0);
        QCOMPARE(QImage(path("light.png")).size(), QSize(1600, 1000));
        VERIFY_CONTAINS(bytesOf(path("graph.svg")), "relu");

        runProgram({trace, "--screenshot", path("dark.png"), "--theme=dark", "--size=1366x768"});
        const QImage dark(path("dark.png"));
        QCOMPARE(dark.size(), QSize(1366, 768));
        QVERIFY(dark.pixelColor(900, 4).lightness() < 64);
        QVERIFY(!QDir(path("config/traceglass")).exists());
    }

    void a_failure_on_the_command_line_is_one_line_data() {
        QTest::addColumn<QStringList>("arguments");
        QTest::addColumn<QString>("cause");
        const QString trace = path("nested.tgtrace");
        const QString shot = "--screenshot=" + path("never.png");
        QTest::newRow("missing") << QStringList{path("gone.tgtrace"), shot} << "gone.tgtrace";
        QTest::newRow("no trace") << QStringList{path("text.tgtrace"), shot} << "text.tgtrace";
        QTest::newRow("bad REF") << QStringList{trace, "--select=zz", shot} << "zz";
        QTest::newRow("size") << QStringList{trace, "--size=big", shot} << "WxH";
        QTest::newRow("option") << QStringList{trace, "--wrong"} << "wrong";
        QTest::newRow("folder") << QStringList{trace, "--screenshot", path("no/a.png")} << "a.png";
        QTest::newRow("over the trace") << QStringList{trace, "--export", trace} << "the trace";
        QTest::newRow("through a link")
            << QStringList{trace, "--screenshot", path("link.png")} << "the trace";
    }

    void a_failure_on_the_command_line_is_one_line() {
        const QFETCH(QStringList, arguments);
        const QFETCH(QString, cause);
        const QByteArray before = bytesOf(path("nested.tgtrace"));
        const Ran ran = runProgram(arguments);
        QCOMPARE(ran.status, 2);
        VERIFY_CONTAINS(ran.errors, QRegularExpression("^traceglass-gui: .*" + cause + ".*\n\\z"));
        QVERIFY(!QFile::exists(path("never.png")));
        QCOMPARE(bytesOf(path("nested.tgtrace")), before);
    }
};

QTEST_MAIN(MainWindowTest)
#include "main_window_test.moc"
