// Replays of traces whose results the test dictates, so that they can be wrong on purpose.
// tests/python/test_replay.py replays real programs.
#include "core/replay/replay.h"

#include <QTemporaryDir>
#include <QTest>
#include <cfloat>
#include <cmath>

#include "core/record/recorder.h"
#include "core/tensor/error.h"
#include "tests/core/kernels/calls.h"

using namespace traceglass;
using namespace traceglass::test;
using enum ScalarType;

namespace {

class Script {
public:
    Tensor input(const std::string& name, const Tensor& tensor) {
        recorder_.bind(Role::Input, name, live(tensor));
        return tensor;
    }

    // Records that the call gave `result`, and then `others`.
    Tensor step(const Invocation& invocation, const Tensor& result,
                const std::vector<Tensor>& others = {}) {
        std::vector results{live(result)};
        for (const Tensor& other : others) {
            results.push_back(live(other));
        }
        recorder_.end_step(begin(invocation), results, {});
        return result;
    }

    // Records that the call left `contents` in its first operand.
    void write(Invocation invocation, const Numbers& contents) {
        invocation.call.arguments.front().access = Access::Update;
        OpenStep open = begin(invocation);
        const Tensor& self = invocation.operands.front();
        kernels::copy(self, tensor(self.sizes(), contents, self.dtype()));
        recorder_.end_step(std::move(open), std::array{live(self)}, std::array{live(self)});
    }

    void escape(const Tensor& operand, const Literal& returned) {
        OpenStep open = begin({"_local_scalar_dense", {{"self", operand}}});
        open.call.returned = returned;
        recorder_.end_step(std::move(open), {}, {});
    }

    const TraceFile& finish(const Tensor& output) {
        recorder_.bind(Role::Output, "out", live(output));
        recorder_.finish();
        return file_.emplace(path_);
    }

private:
    LiveTensor live(const Tensor& tensor) {
        alive_.push_back(tensor);
        Storage& storage = *tensor.storage();
        return {tensor.identity(), &storage, storage.data(), storage.size(), tensor.window()};
    }

    OpenStep begin(const Invocation& invocation) {
        std::vector<LiveTensor> operands;
        operands.reserve(invocation.operands.size());
        for (const Tensor& operand : invocation.operands) {
            operands.push_back(live(operand));
        }
        return recorder_.begin_step(invocation.call, operands, {});
    }

    QTemporaryDir folder_;
    std::filesystem::path path_ = folder_.filePath("script.tgtrace").toStdString();
    Recorder recorder_{path_, {}};
    std::vector<Tensor> alive_;
    std::optional<TraceFile> file_;
};

Tensor pair(double first, double second, ScalarType dtype = Float) {
    return tensor({2}, {first, second}, dtype);
}

// Whether a replay objects to `recorded` as the result of an operator on `self` alone.
bool objects(const std::string& name, const Tensor& self, const Tensor& recorded) {
    Script script;
    return !replay(script.finish(script.step({name, {{"self", self}}}, recorded)))
                .mismatches.empty();
}

Replay replay_with(const TraceFile& file, const std::string& ref, const Tensor& contents) {
    return replay(file, std::array{Replacement{ref, contents}});
}

}  // namespace

class ReplayTest : public QObject {
    Q_OBJECT

private slots:
    void onlyTheStepThatIsWrongIsAMismatch() {
        Script script;
        const Tensor wrong = script.step({"neg", {{"self", pair(1, 2)}}}, pair(-1, 5));
        const TraceFile& file = script.finish(script.step({"abs", {{"self", wrong}}}, pair(1, 5)));

        const Replay result = replay(file);
        QCOMPARE(result.mismatches.size(), 1);
        QCOMPARE(result.mismatches[0].step, StepId(0));
        QVERIFY(result.mismatches[0].message.starts_with("element [1] is -2"));
        QCOMPARE(numbers(result.outputs[0]), (Numbers{1, 2}));
        QVERIFY(replay_step(file, StepId(0)).mismatch);
        QCOMPARE(replay_step(file, StepId(1)).message, "re-executed, matches the recording");
    }

    void aWrongResultIsFoundAlthoughALaterWriteReplacesIt() {
        Script script;
        const Tensor y = script.step({"neg", {{"self", pair(1, -2)}}}, pair(1, 2));
        script.write({"abs_", {{"self", y}}}, {1, 2});

        const Replay result = replay(script.finish(y));
        QCOMPARE(result.mismatches.size(), 1);
        QCOMPARE(result.mismatches[0].step, StepId(0));
    }

    void theToleranceFitsTheDtype() {
        QVERIFY(!objects("abs", pair(1, 2), pair(1, 2.000001)));
        QVERIFY(objects("abs", pair(1, 2), pair(1, 2.001)));
        QVERIFY(objects("abs", pair(1, 2, Double), pair(1, 2.000001, Double)));
        QVERIFY(!objects("abs", pair(1, 2, BFloat16), pair(1, 2.016, BFloat16)));
        QVERIFY(objects("abs", pair(1, 2, BFloat16), pair(1, 2.25, BFloat16)));
        QVERIFY(objects("abs", pair(1, 1e9, Long), pair(1, 1e9 + 1, Long)));
        QVERIFY(objects("abs", pair(1, 2), pair(1, NAN)));
        QVERIFY(objects("abs", pair(1, 2), pair(1, INFINITY)));
        QVERIFY(!objects("abs", tensor({3}, {NAN, INFINITY, 2}),
                         tensor({3}, {NAN, INFINITY, 2.000001})));
    }

    void aSumMayBeOffByTheRoundingOfItsTerms() {
        QVERIFY(!objects("sum", pair(1000, -1000), tensor({}, {0.0001})));
        QVERIFY(objects("sum", pair(1, -1), tensor({}, {0.001})));
    }

    void aMaskedElementDoesNotWidenTheToleranceOfTheOthers() {
        QVERIFY(objects("neg", pair(FLT_MAX, 1), pair(-FLT_MAX, 7)));
    }

    void aStepWithoutAKernelIsReusedUntilItsOperandChanges() {
        Script script;
        const Tensor x = script.input("x", pair(1, 2));
        const Tensor y = script.step({"mystery", {{"self", x}}}, pair(3, 4));
        const TraceFile& file = script.finish(script.step({"neg", {{"self", y}}}, pair(-3, -4)));

        const Replay same = replay_with(file, "x", pair(1, 2));
        QCOMPARE(std::tie(same.computed, same.reused, same.unavailable), std::tuple(1, 1, 0));
        QCOMPARE(numbers(same.outputs[0]), (Numbers{-3, -4}));
        const Replay changed = replay_with(file, "x", pair(1, 3));
        QCOMPARE(changed.unavailable, 2);
        QVERIFY(!changed.outputs[0].defined());
        QVERIFY(
            changed.gaps.at(0).message.starts_with("the engine has no kernel for aten::mystery"));
        QCOMPARE(replay_step(file, StepId(0)).outcome, Outcome::Reused);
    }

    void aBackendsPrivateResultHoldsOnlyForTheRecordedOperands() {
        Script script;
        const auto heads = [](const Numbers& values) { return tensor({1, 1, 2, 1}, values); };
        const Tensor value = script.input("value", heads({2, 4}));
        const Invocation attention("_scaled_dot_product_efficient_attention",
                                   {{"query", heads({0, 0})},
                                    {"key", heads({0, 0})},
                                    {"value", value},
                                    {"attn_bias", Literal()},
                                    {"compute_log_sumexp", true},
                                    {"is_causal", true}});
        const Tensor log_totals = pair(0, 0.69);
        const Tensor output = script.step(attention, heads({2, 3}), {log_totals});
        script.step({"mystery", {{"self", log_totals}}}, pair(0, 0));
        const TraceFile& file = script.finish(output);

        QVERIFY(replay(file).clean());
        const Replay changed = replay_with(file, "value", heads({10, 20}));
        QCOMPARE(numbers(changed.outputs[0]), (Numbers{10, 15}));
        QCOMPARE(std::tie(changed.computed, changed.unavailable), std::tuple(1, 1));
    }

    void aRandomStepReusesItsDraw() {
        Script script;
        const Tensor x = script.input("x", pair(0, 0));
        const Tensor noise = script.step({"randn_like", {{"self", x}}}, pair(0.5, -2));
        const Tensor sum = script.step({"add", {{"self", x}, {"other", noise}}}, pair(0.5, -2));

        const Replay result = replay_with(script.finish(sum), "x", pair(10, 20));
        QCOMPARE(result.reused, 1);
        QCOMPARE(numbers(result.outputs[0]), (Numbers{10.5, 18}));
    }

    void anEscapeIsBrokenOnlyIfItsNumberChanges() {
        Script script;
        const Tensor x = script.input("x", pair(1, 2));
        const Tensor total = script.step({"sum", {{"self", x}}}, tensor({}, {3}));
        script.escape(total, 3.0);
        const TraceFile& file = script.finish(total);

        QVERIFY(replay_with(file, "x", pair(2, 1)).clean());
        const Replay changed = replay_with(file, "x", pair(2, 2));
        QCOMPARE(changed.broken.size(), 1);
        QVERIFY(changed.broken[0].message.ends_with("gave 3.0, and now gives 4.0"));
    }

    void aReplacementMustFitItsValue() {
        Script script;
        const TraceFile& file = script.finish(script.input("x", pair(1, 2, Byte)));

        QCOMPARE(numbers(replay_with(file, "x", pair(3, 4, Double)).outputs[0]), (Numbers{3, 4}));
        QVERIFY_THROWS_EXCEPTION(Error, replay_with(file, "x", pair(3, 256, Long)));
        QVERIFY_THROWS_EXCEPTION(Error, replay_with(file, "x", tensor({1}, {3}, Byte)));
        QVERIFY_THROWS_EXCEPTION(Error, replay_with(file, "y", pair(3, 4, Byte)));
    }
};

QTEST_APPLESS_MAIN(ReplayTest)
#include "replay_test.moc"
