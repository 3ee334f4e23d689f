// The recorder and the store together, driven as a front end would drive them.
#include "core/record/recorder.h"

#include <QTemporaryDir>
#include <QTest>
#include <cmath>
#include <csignal>
#include <limits>
#include <vector>

#include <sys/wait.h>
#include <unistd.h>

#include "core/analysis/analysis.h"
#include "core/tensor/elements.h"
#include "tests/core/tensor/random_window.h"

using namespace traceglass;

namespace {

LiveTensor live(const Tensor& tensor) {
    return {tensor.identity(), tensor.storage().get(), tensor.storage()->data(),
            tensor.storage()->size(), tensor.window()};
}

void fill(const Tensor& bytes, int number) {
    for (const std::int64_t at : bytes_under(bytes.window())) {
        bytes.storage()->data()[at] = static_cast<std::byte>(number);
    }
}

Tensor filled(std::int64_t size, int number) {
    Tensor tensor = Tensor::allocate(ScalarType::Byte, {size});
    fill(tensor, number);
    return tensor;
}

/// Records a step that sets all of `target` to `number`, and that reads `source` if there is one.
void record_write(Recorder& recorder, const Tensor& target, int number, const Tensor& source = {}) {
    Call call{.op = "test::write", .arguments = {{"out", Slot{0}, Access::Write}}};
    std::vector<LiveTensor> operands = {live(target)};
    if (source.defined()) {
        call.arguments.push_back({"source", Slot{1}});
        operands.push_back(live(source));
    }
    OpenStep step = recorder.begin_step(call, operands, {});
    fill(target, number);
    recorder.end_step(std::move(step), {operands.data(), 1}, {operands.data(), 1});
}

}  // namespace

class RecorderTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;
    std::filesystem::path path_ = folder_.filePath("test.tgtrace").toStdString();

private slots:
    void everyViewOfEveryVersionReadsBackWithItsVerdict() {
        std::mt19937 random(4);
        const Tensor input = filled(1, 0);
        const Tensor buffer = filled(4000, 255);
        std::vector<bool> is_from_input(200);
        std::vector<std::pair<std::vector<double>, Depends>> expected;
        {
            Recorder recorder(path_, {});
            recorder.bind(Role::Input, "x", live(input));
            // Once all of it is stored, it gets checkpoints.
            for (int round = 0; round < 300; ++round) {
                if (round == 100) {
                    recorder.begin_step({.arguments = {{"all", Slot{0}}}}, std::array{live(buffer)},
                                        {});
                }
                const Tensor target = buffer.with_window(random_window(random, ScalarType::Byte));
                const bool reads_input = pick(random, 0, 3) == 0 && target.numel() > 0;
                record_write(recorder, target, round % 250, reads_input ? input : Tensor());
                for (const std::int64_t byte : bytes_under(target.window())) {
                    is_from_input[byte] = reads_input;
                }

                const Tensor view = buffer.with_window(random_window(random, ScalarType::Byte));
                const auto bytes = bytes_under(view.window());
                if (!bytes.empty()) {
                    recorder.bind(Role::Output, "out", live(view));
                    const bool depends =
                        std::ranges::any_of(bytes, [&](auto at) { return is_from_input[at]; });
                    expected.emplace_back(to_doubles(view),
                                          depends ? Depends::Input : Depends::Constant);
                }
            }
            recorder.finish();
        }

        const TraceFile file(path_);
        const std::vector<Output> outputs = analyze(file).outputs;
        QCOMPARE(outputs.size(), expected.size());
        QCOMPARE(outputs[2].path, "out#3");
        for (std::size_t i = 0; i < outputs.size(); ++i) {
            QCOMPARE(to_doubles(file.require(outputs[i].value, "out")), expected[i].first);
            QCOMPARE(outputs[i].depends, expected[i].second);
        }
    }

    void everyKindOfArgumentSurvivesTheFile() {
        const double inf = std::numeric_limits<double>::infinity();
        const LiteralList literals = {{},
                                      true,
                                      std::numeric_limits<std::int64_t>::min(),
                                      2.0,
                                      -0.0,
                                      -inf,
                                      std::numeric_limits<double>::quiet_NaN(),
                                      std::complex(0.1, inf),
                                      std::string("it's \"quoted\"\n"),
                                      ScalarType::BFloat16,
                                      Device{DeviceKind::CUDA, 1},
                                      Layout::Sparse,
                                      MemoryFormat::ChannelsLast,
                                      Opaque{"Generator"},
                                      LiteralList()};
        const Call call{.op = "custom::'; DROP TABLE steps; --",
                        .overload = "odd",
                        .arguments = {{"all", literals}},
                        .traits = {.random = true, .internal = true},
                        .returned = 0.1};
        {
            Recorder recorder(path_, {});
            recorder.end_step(recorder.begin_step(call, {}, {}), {}, {});
            recorder.finish();
        }
        QVERIFY(TraceFile(path_).trace().call(StepId(0)) == call);
    }

    void aScopeSpansTheStepsOfThoseWithinIt() {
        const Tensor tensor = filled(1, 0);
        {
            Recorder recorder(path_, {});
            record_write(recorder, tensor, 1);
            recorder.enter_scope("outer", "Outer");
            recorder.enter_scope("outer.idle", "");
            recorder.leave_scope();
            recorder.enter_scope("outer.busy", "");
            record_write(recorder, tensor, 2);
            record_write(recorder, tensor, 3);
            recorder.leave_scope();
            recorder.leave_scope();
            record_write(recorder, tensor, 4);
            recorder.finish();
        }
        const TraceFile file(path_);
        std::vector<std::array<int, 3>> spans;
        for (const Scope& scope : file.trace().scopes) {
            spans.push_back({scope.parent.index, scope.begin.index, scope.end.index});
        }
        QCOMPARE(spans, (std::vector<std::array<int, 3>>{{-1, 1, 3}, {0, 1, 1}, {0, 1, 3}}));
    }

    void aTensorOnADeviceIsReadThroughTheFrontEnd() {
        const Tensor tensor = filled(8, 9);
        LiveTensor remote = live(tensor.with_window(tensor.window().narrow(0, 2, 3)));
        remote.data = nullptr;
        remote.window.device = {DeviceKind::CUDA, 0};
        ByteRange asked;
        {
            Recorder recorder(path_, {}, [&](const LiveTensor&, ByteRange range, std::byte* to) {
                asked = range;
                std::copy_n(tensor.bytes() + range.begin, range.size(), to);
                return true;
            });
            recorder.bind(Role::Input, "x", remote);
            recorder.finish();
        }
        const Tensor stored = TraceFile(path_).require(ValueId(0), "x");
        QCOMPARE(asked, (ByteRange{2, 5}));
        QCOMPARE(type_name(stored.window()), "CUDAByteType{3}");
        QCOMPARE(to_doubles(stored), (std::vector<double>{9, 9, 9}));
    }

    void aKilledRecordingOpensAsIncomplete() {
        std::filesystem::remove(path_);
        const pid_t child = fork();
        if (child == 0) {
            Recorder recorder(path_, {});
            record_write(recorder, filled(4, 0), 7);
            while (TraceFile(path_).trace().steps.empty()) {
                usleep(10'000);
            }
            std::raise(SIGKILL);
        }
        int status = 0;
        waitpid(child, &status, 0);
        QVERIFY(WIFSIGNALED(status));

        const TraceFile file(path_);
        QCOMPARE(file.trace().run.ending, Ending::Unfinished);
        QCOMPARE(to_doubles(file.require(file.trace().results(StepId(0)).front(), "it")),
                 (std::vector<double>{7, 7, 7, 7}));
        QVERIFY(!analyze(file).clean());
    }
};

QTEST_APPLESS_MAIN(RecorderTest)
#include "recorder_test.moc"
