// Recording from C++: steps, scopes, backtraces, failures and what is reported.
#include <QProcess>
#include <future>
#include <map>
#include <stdexcept>
#include <thread>

#include "core/analysis/report.h"
#include "core/engine/function_text.h"
#include "core/ops/listing.h"
#include "tests/core/engine/engine_checks.h"

using namespace traceglass;
using namespace traceglass::test;

void marked_calls_O0();
void marked_calls_O2();

namespace {

Names user_functions(const Trace& trace, StepId step, std::size_t count) {
    Names names;
    for (FrameId frame = trace.line_of(step); frame && names.size() < count;
         frame = trace.user_frame(trace.frames[frame].parent)) {
        names.push_back(trace.frames[frame].function);
    }
    return names;
}

QString source_of(const TraceFile& file, StepId step) {
    return QString::fromStdString(file.source_line(file.trace().line_of(step)));
}

Names dead_outputs(const Analysis& analysis) {
    Names paths;
    for (const Finding& finding : analysis.findings) {
        if (finding.kind == FindingKind::NoInputDependence) {
            paths.push_back(finding.output);
        }
    }
    return paths;
}

[[noreturn]] void throw_in_a_scope() {
    const NamedScope outer("outer");
    const NamedScope inner("inner");
    throw std::out_of_range("no such layer");
}

// What this program does when it is started with the path of a trace.
[[noreturn]] void die_of_an_uncaught_exception(const char* path) {
    std::set_terminate([] { std::_Exit(3); });
    const Recording recording(path);
    ones({2});
    throw_in_a_scope();
}

}  // namespace

class EngineRecordingTest : public QObject {
    Q_OBJECT

    Folder folder_;

    // Records a program that throws, and opens the trace.
    std::unique_ptr<TraceFile> record_failure(const std::function<void(Recording&)>& program) {
        bool threw = false;
        try {
            folder_.record(program);
        } catch (...) {
            threw = true;
        }
        return threw ? std::make_unique<TraceFile>(folder_.path())
                     : throw Error("it did not throw");
    }

    Analysis run_example(const QString& program) {
        QProcess process;
        process.start(QCoreApplication::applicationDirPath() + "/" + program,
                      {folder_.path().c_str()});
        if (!process.waitForFinished() || process.exitCode() != 0) {
            throw Error("{} failed", program.toStdString());
        }
        return analyze(TraceFile(folder_.path()));
    }

private slots:
    void stepsHaveATensNamesAndTheirContents() {
        const Tensor weight = tensor({{1.f, 2.f}, {3.f, 4.f}});
        const Tensor bias = tensor({0.f, -20.f});
        const auto file = folder_.record([&](Recording& recording) {
            recording.parameters(std::map<std::string, Tensor>{{"w", weight}, {"b", bias}});
            const Tensor x = recording.input(tensor({{1.f, 1.f}}), "x");
            recording.output(relu_(linear(x, weight, bias)) * 2, "y");
        });
        const Trace& trace = file->trace();
        QCOMPARE(trace.run.ending, Ending::Returned);
        QCOMPARE(operators_of(trace), (Names{"tensor", "t", "addmm", "relu_", "mul.Tensor"}));
        QCOMPARE(to_vector(*file->read(resolve_ref(trace, "w"))), (Doubles{1, 2, 3, 4}));
        QCOMPARE(to_vector(*file->read(trace.operands(StepId(3))[0])), (Doubles{3, -13}));
        QCOMPARE(to_vector(*file->read(resolve_ref(trace, "y"))), (Doubles{6, 0}));
        QVERIFY(analyze(*file).clean());
    }

    void scopesNestAndEachCallIsItsOwn() {
        const auto file = folder_.record([](Recording&) {
            const NamedScope encoder("encoder", "Block");
            for (int call = 0; call < 2; ++call) {
                const NamedScope mlp("mlp");
                ones({1});
            }
        });
        const Trace& trace = file->trace();
        QCOMPARE(trace.scopes.size(), 3);
        QCOMPARE(trace.scopes[ScopeId(0)].type, "Block");
        QCOMPARE(trace.steps[StepId(1)].scope.index, 2);
        QCOMPARE(trace.scopes[ScopeId(2)].name, "encoder.mlp");
    }

    void dataThatLeavesIsAnEscapeAndATestIsABranch() {
        const auto file = folder_.record([](Recording& recording) {
            const Tensor x = recording.input(tensor(2.5f), "x");
            item(x);
            to_vector(x);
            is_nonzero(x);
            equal(x, x);
            *data_ptr<float>(x) = 4;
            neg(x);
        });
        using enum StepKind;
        std::vector<StepKind> kinds;
        for (const Step& step : file->trace().steps) {
            kinds.push_back(file->trace().calls[step.call].kind);
        }
        QCOMPARE(kinds, (std::vector{Constant, Escape, Escape, Branch, Branch, Escape,
                                     ExternalWrite, Operator}));
        QVERIFY(file->trace().call(StepId(1)).returned == Literal(2.5));
    }

    void aNewStorageAtAnOldAddressIsNotTheOldOne() {
        const auto file = folder_.record([](Recording&) {
            for (int step = 0; step < 200; ++step) {
                full({4}, step);
            }
        });
        QCOMPARE(file->trace().storage_count, 200);
        QCOMPARE(to_vector(*file->read(ValueId(199))), Doubles(4, 199));
    }

    void otherThreadsAreNotRecorded() {
        const auto file = folder_.record([](Recording&) {
            std::thread([] { zeros({1}); }).join();
            ones({1});
        });
        QCOMPARE(operators_of(file->trace()), Names{"ones"});
    }

    void backtracesAreRight_data() {
        QTest::addColumn<bool>("optimized");
        QTest::newRow("O0") << false;
        QTest::newRow("O2") << true;
    }

    void backtracesAreRight() {
        QFETCH(bool, optimized);
        const std::string entry = optimized ? "marked_calls_O2" : "marked_calls_O0";
        const auto file =
            folder_.record([&](Recording&) { optimized ? marked_calls_O2() : marked_calls_O0(); });
        const Trace& trace = file->trace();
        const auto line = [&](int step) { return trace.frames[trace.line_of(StepId(step))]; };
        for (const int step : {0, 3}) {
            QCOMPARE(line(step).line,
                     *trace.call(StepId(step)).find("fill_value")->value.as<std::int64_t>());
        }
        QCOMPARE(line(2).line, line(1).line + 2);
        QCOMPARE(user_functions(trace, StepId(0), 2), (Names{"inlined", entry}));
        QCOMPARE(user_functions(trace, StepId(1), 2), (Names{"Layer::forward", entry}));
        QCOMPARE(user_functions(trace, StepId(3), 2), (Names{entry + "::lambda", entry}));
        QCOMPARE(trace.frames[line(3).parent].function, "std::for_each");
        QCOMPARE(trace.frames[trace.steps[StepId(1)].frame].function, "traceglass::relu");
        QCOMPARE(trace.frames[FrameId(0)].function, "main");

        QString source;
        for (const SourceLine& row : file->source(line(0).file)) {
            source += QString::fromStdString(row.text) + '\n';
        }
        VERIFY_CONTAINS(source, "        return relu(x);\n    }\nvoid MARKED_CALLS() {\n");
        QVERIFY(source.startsWith("[[gnu::always_inline]]") && source.endsWith("    });\n}\n"));
    }

    void functionNamesLoseTheirClutter() {
        using engine::tidy_function_name;
        QCOMPARE(tidy_function_name("(anonymous namespace)::Net::run(int) const"), "Net::run");
        QCOMPARE(tidy_function_name("std::pair<int, int> a::f<b<c> >(d (*)(e)) [clone .cold]"),
                 "a::f");
        QCOMPARE(tidy_function_name("f(int)::{lambda(int)#2}::operator()(int) const"), "f::lambda");
        QCOMPARE(tidy_function_name("a::operator<<(std::ostream&, a::B const&)"), "a::operator<<");
        QCOMPARE(tidy_function_name("operator+<float>"), "operator+");
        QCOMPARE(tidy_function_name("Net<int>::~Net()"), "Net::~Net");
    }

    void aFunctionEndsWhereItsBracesClose() {
        const Names lines = {"int f(Dims d = {})",
                             "{",
                             "  g(1'000, '{', \"\\\"{\");  // {",
                             "  /* {",
                             "  */ h(R\"x(})\")x\");",
                             "}",
                             "int other() {}"};
        QCOMPARE(engine::function_end(lines, 1, 3), 6);
    }

    void aShapeErrorEndsTheTraceWithItsOperandsAndScope() {
        const auto file = record_failure([](Recording& recording) {
            const Tensor x = recording.input(ones({2, 3}), "x");
            const NamedScope scope("head");
            mm(x, x * 2);
        });
        const Trace& trace = file->trace();
        const StepId failure = trace.run.failure;
        QCOMPARE(failure, last_step(trace));
        QCOMPARE(trace.call(failure).op, "aten::mm");
        QCOMPARE(trace.scopes[trace.steps[failure].scope].name, "head");
        QCOMPARE(to_vector(*file->read(trace.operands(failure)[1])), Doubles(6, 2));
        QCOMPARE(source_of(*file, failure), "mm(x, x * 2);");
        QCOMPARE(user_functions(trace, failure, 1)[0],
                 "EngineRecordingTest::aShapeErrorEndsTheTraceWithItsOperandsAndScope::lambda");
    }

    void anyOtherExceptionEndsTheTraceWhereItWasThrown() {
        const auto file = record_failure([](Recording&) {
            error_of([] { view(ones({2}), {3}); });
            throw_in_a_scope();
        });
        const Trace& trace = file->trace();
        QCOMPARE(trace.run.failure, last_step(trace));
        QCOMPARE(trace.call(trace.run.failure).error, "std::out_of_range: no such layer");
        QCOMPARE(trace.scopes[trace.steps[trace.run.failure].scope].name, "outer.inner");
        VERIFY_CONTAINS(source_of(*file, trace.run.failure), "throw std::out_of_range");
    }

    void anExceptionFromTheStandardLibraryIsBlamedOnItsCaller() {
        const auto file = record_failure([](Recording&) { ones({std::stoi("many")}); });
        VERIFY_CONTAINS(source_of(*file, file->trace().run.failure), "std::stoi");
    }

    void anExceptionThatWasCaughtIsNotBlamed() {
        const auto returned =
            folder_.record([](Recording&) { error_of([] { t(ones({1, 1, 1})); }); });
        QCOMPARE(returned->trace().run.ending, Ending::Returned);

        const auto file = record_failure([](Recording&) {
            error_of([] { t(ones({1, 1, 1})); });
            std::async(std::launch::async, throw_in_a_scope).get();
        });
        QCOMPARE(file->trace().call(file->trace().run.failure).kind, StepKind::Raise);
    }

    void anUncaughtExceptionStillFinishesTheTrace() {
        QCOMPARE(
            QProcess::execute(QCoreApplication::applicationFilePath(), {folder_.path().c_str()}),
            3);
        const TraceFile file(folder_.path());
        const Trace& trace = file.trace();
        QCOMPARE(operators_of(trace), (Names{"ones", "throw"}));
        QCOMPARE(trace.call(trace.run.failure).error, "std::out_of_range: no such layer");
        QCOMPARE(trace.scopes[trace.steps[trace.run.failure].scope].name, "outer.inner");
    }

    void misuseGivesClearErrors() {
        Recording recording(folder_.path());
        VERIFY_CONTAINS(error_of([&] { const Recording second(folder_.path("b")); }),
                        "recording already");
        VERIFY_CONTAINS(error_of([&] { recording.output({}, "y"); }), "`y` is an undefined tensor");
        recording.finish();
        VERIFY_CONTAINS(error_of([&] { recording.input(ones({1}), "x"); }), "finished");
        VERIFY_CONTAINS(error_of([&] { const Recording lost(folder_.path("no/such/folder")); }),
                        "no/such");
    }

    void aFactoryWithOutShowsItsOptionsAndWhereTheyCameFrom() {
        const auto file =
            folder_.record([](Recording&) { arange(5, {.out = empty({0}, ScalarType::Int)}); });
        VERIFY_CONTAINS(
            QString::fromStdString(step_text(file->trace(), ValueNames(file->trace()), StepId(1))),
            "dtype=Int, device=CPU, layout=Strided (from out=)");
    }

    void overwritingEndsDependence() {
        const auto file = folder_.record([](Recording& recording) {
            const Tensor y = recording.input(ones({2, 3}), "x") + 1;
            zeros({2, 3}, {.out = y});
            recording.outputs(y);
        });
        const Analysis analysis = analyze(*file);
        QCOMPARE(analysis.outputs.at(0).depends, Depends::Constant);
        QCOMPARE(file->trace().call(analysis.findings.at(0).step).op, "aten::zeros");
    }

    void eachOutputWithoutDependenceIsNamedByItsPlace() {
        const Tensor captured = tensor({7.f, 8.f});
        const Tensor x = ones({2});
        Recording recording(folder_.path());
        recording.input(x, "x");
        const Tensor shifted = captured + 1;
        const std::map<std::string, std::vector<Tensor>> named = {{"a", {x * 2, zeros({2})}}};
        recording.outputs(std::tuple(x + 1, captured, 3, shifted, named));
        const Report report = recording.check();
        QCOMPARE(dead_outputs(report.analysis), (Names{"out[1]", "out[3]", "out[4]['a'][1]"}));
        for (const char* part :
             {"CPUFloatType{2}", "9.0000", "shifted = captured + 1", "backtrace"}) {
            VERIFY_CONTAINS(QString::fromStdString(report.text), part);
        }
    }

    void aStrictRecordingThrowsTheReport() {
        const auto run = [&](bool strict, bool is_dead) {
            Recording recording(folder_.path(), {.strict = strict});
            const Tensor x = recording.input(ones({2}), "x");
            recording.outputs(is_dead ? zeros_like(x) : x + 1);
        };
        QCOMPARE(error_of([&] { run(false, true); }), QString());
        QCOMPARE(error_of([&] { run(true, false); }), QString());
        const QString error = error_of([&] { run(true, true); });
        const TraceFile file(folder_.path());
        QCOMPARE(error.toStdString(), report_text(file, analyze(file)));
    }

    void theHealthyAndExplicitExamplesCheckClean() {
        QCOMPARE(run_example("traceglass-example-healthy").findings.size(), 0);
        QCOMPARE(run_example("traceglass-example-explicit").findings.size(), 0);
    }

    void theWipedExampleHasOneFindingOnItsOutLine() {
        const Analysis analysis = run_example("traceglass-example-wiped");
        QCOMPARE(analysis.outputs.size(), 3);
        QCOMPARE(analysis.findings.size(), 1);
        QCOMPARE(analysis.findings[0].output, "scores");
        QCOMPARE(source_of(TraceFile(folder_.path()), analysis.findings[0].step),
                 "zeros({4, 3}, {.out = scores});");
    }
};

int main(int argc, char** argv) {
    if (argc == 2 && std::string_view(argv[1]).ends_with(".tgtrace")) {
        die_of_an_uncaught_exception(argv[1]);
    }
    const QCoreApplication application(argc, argv);
    EngineRecordingTest test;
    return QTest::qExec(&test, argc, argv);
}

#include "engine_recording_test.moc"
