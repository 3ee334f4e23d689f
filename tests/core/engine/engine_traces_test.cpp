// Explicit traces, lazy tensors, constant promotion and the trace cache.
#include <atomic>
#include <sstream>
#include <thread>

#include "tests/core/engine/engine_checks.h"
#include "tests/core/engine/random_program.h"

using namespace traceglass;
using namespace traceglass::test;

namespace {

const InputType kFloat{ScalarType::Float, {}};
const InputType kMatrix{ScalarType::Long, {4, 4}};

Doubles items(const std::vector<Tensor>& tensors) {
    Doubles numbers;
    for (const Tensor& tensor : tensors) {
        numbers.push_back(item(tensor));
    }
    return numbers;
}

ExplicitTrace traced_square() {
    return extract_trace([](const Tensor& x) { return x * x; }, {kFloat});
}

BoundTrace product(const Tensor& left, const Tensor& right) {
    const LazyMode lazy;
    return trace_of(left * right);
}

BoundTrace product(float left, float right) {
    return product(tensor(left), tensor(right));
}

Doubles result_of(const BoundTrace& bound) {
    return to_vector(bound.trace(bound.inputs).front());
}

}  // namespace

class EngineTracesTest : public QObject {
    Q_OBJECT

    Folder folder_;

private slots:
    void anOperandThatIsUsedTwiceIsOneNode() {
        const auto trace = extract_trace([](const Tensor& x) { return x + x; }, {kFloat});
        QCOMPARE(trace.node_count(), 2);
        QCOMPARE(items(trace(tensor(10.f))), Doubles{20});
    }

    void inputsAndOutputsKeepTheirOrderAndDtypes() {
        const auto trace =
            extract_trace([](const Tensor& a, const Tensor& b) { return std::pair(b * 4, a + 3); },
                          {kFloat, {ScalarType::Int, {}}});
        QCOMPARE(trace.node_count(), 6);
        const auto results = trace(tensor(10.f), tensor(5));
        QCOMPARE(items(results), (Doubles{20, 13}));
        QCOMPARE(results[0].dtype(), ScalarType::Int);
        QCOMPARE(results[1].dtype(), ScalarType::Float);
    }

    void aCapturedLazyTensorBringsItsSteps() {
        const LazyMode lazy;
        const Tensor c = tensor(10.f);
        const Tensor y = c + c;
        const auto trace = extract_trace([&](const Tensor& x) { return x * y; }, {kFloat});
        QCOMPARE(trace.node_count(), 4);
        QCOMPARE(operators_of(trace.trace()), (Names{"tensor", "add.Tensor", "mul.Tensor"}));
        QCOMPARE(items(trace(tensor(5.f))), Doubles{100});
        QVERIFY(!is_materialized(y));
    }

    void explicitTracesNeverPromoteConstants() {
        const auto times = [](int factor) {
            return extract_trace([&](const Tensor& x) { return x * factor; }, {kFloat});
        };
        QCOMPARE(items(times(2)(tensor(23.f))), Doubles{46});
        const ExplicitTrace trace = times(5);
        QCOMPARE(trace.node_count(), 3);
        QCOMPARE(trace.inputs().size(), 1);
        QCOMPARE(items(trace(tensor(23.f))), Doubles{115});
    }

    void aTraceThatIsRunInsideBecomesAConstant() {
        const auto trace = extract_trace(
            [](const Tensor& x) { return x + traced_square()(tensor(3.f))[0]; }, {kFloat});
        QCOMPARE(trace.node_count(), 3);
        QCOMPARE(items(trace(tensor(4.f))), Doubles{13});
    }

    void aTraceThatIsCalledOnAPlaceholderIsInlined() {
        const auto trace =
            extract_trace([](const Tensor& x) { return traced_square()(x + 1); }, {kFloat});
        QCOMPARE(items(trace(tensor(4.f))), Doubles{25});
    }

    void outputsKeepTheirDuplicates() {
        const auto identity = extract_trace([](const Tensor& x) { return x; }, {kFloat});
        QCOMPARE(identity.node_count(), 1);
        QCOMPARE(identity.outputs(), std::vector{ValueId(0)});
        const auto twice =
            extract_trace([](const Tensor& x) { return std::tuple(x, x); }, {kFloat});
        QCOMPARE(twice.node_count(), 1);
        QCOMPARE(twice.outputs(), (std::vector{ValueId(0), ValueId(0)}));
        QCOMPARE(items(twice(tensor(2.f))), (Doubles{2, 2}));
    }

    void aTraceCanBeCalledAgain() {
        const ExplicitTrace square = traced_square();
        QCOMPARE(items(square(tensor(10.f))), Doubles{100});
        QCOMPARE(items(square(tensor(5.f))), Doubles{25});
    }

    void unusedPlaceholdersStayAndUnusedStepsGo() {
        const auto trace = extract_trace(
            [](const Tensor& a, const Tensor&, const Tensor& c) {
                exp(a);
                return neg(c);
            },
            {kFloat, kFloat, kFloat});
        QCOMPARE(trace.inputs(), (std::vector{ValueId(0), ValueId(1), ValueId(2)}));
        QCOMPARE(operators_of(trace.trace()), Names{"neg"});
        QCOMPARE(items(trace(tensor(1.f), tensor(2.f), tensor(3.f))), Doubles{-3});
    }

    void extractionAllocatesAndComputesNothing() {
        const auto trace = extract_trace([] { return sum(ones({1 << 20, 1 << 20})); });
        QCOMPARE(operators_of(trace.trace()), (Names{"ones", "sum"}));
    }

    void mistakesSurfaceAtTheCallThatMakesThem() {
        extract_trace(
            [](const Tensor& x) {
                [&] {
                    VERIFY_CONTAINS(error_of([&] { item(sum(x)); }), "placeholder");
                    VERIFY_CONTAINS(error_of([&] { to_vector(x); }), "placeholder");
                    VERIFY_CONTAINS(error_of([&] { is_nonzero(any(x)); }), "placeholder");
                    VERIFY_CONTAINS(error_of([&] { nonzero(x); }), "placeholder");
                    VERIFY_CONTAINS(error_of([&] { x + ones({3}); }), "aten::add");
                    VERIFY_CONTAINS(error_of([&] { extract_trace([&] { return -x; }); }),
                                    "another extract_trace");
                }();
                return x;
            },
            {kMatrix});
        const ExplicitTrace square = traced_square();
        VERIFY_CONTAINS(error_of([&] { square(); }), "takes 1 input, but was given 0");
        VERIFY_CONTAINS(error_of([&] { square(tensor({1.f})); }),
                        "must be a CPUFloatType{}, not a CPUFloatType{1}");
    }

    void neitherCapturedTensorsNorInputsAreChanged() {
        const Tensor total = ones({});
        const auto trace =
            extract_trace([&](const Tensor& x) { return add_(total, mul_(x, 2)); }, {kFloat});
        QCOMPARE(item(total), 1);
        fill_(total, 100);
        const Tensor x = tensor(3.f);
        QCOMPARE(items(trace(x)), Doubles{7});
        QCOMPARE(items(trace(x)), Doubles{7});
    }

    void aTraceIsPrintedSavedAndOpened() {
        const Tensor table = view(arange(6), {2, 3});
        const auto trace = extract_trace(
            [&](const Tensor& x) {
                const NamedScope scope("scale");
                return x * select(table, 0, 1);
            },
            {{ScalarType::Long, {3}, "x"}});
        std::ostringstream text;
        text << trace;
        for (const char* part : {"input x = %0 : CPULongType{3}", "scale:",
                                 "aten::mul.Tensor(x, %2)", "constant %1 = [[0, 1, 2], [3"}) {
            VERIFY_CONTAINS(QString::fromStdString(text.str()), part);
        }

        trace.save(folder_.path());
        const TraceFile file(folder_.path());
        QVERIFY(analyze(file).clean());
        QVERIFY(!file.read(ValueId(0)));
        QCOMPARE(to_vector(*file.read(ValueId(1))), (Doubles{0, 1, 2, 3, 4, 5}));
        QCOMPARE(file.source_line(file.trace().line_of(last_step(file.trace()))),
                 "return x * select(table, 0, 1);");
        QCOMPARE(to_vector(ExplicitTrace::open(folder_.path())(tensor({1L, 2L, 3L}))[0]),
                 (Doubles{3, 8, 15}));
    }

    void aRecordedRunWithAnEscapeCannotBeCalled() {
        folder_.record([](Recording& recording) { item(recording.input(ones({}), "x")); });
        VERIFY_CONTAINS(error_of([&] { ExplicitTrace::open(folder_.path()); }),
                        "traceglass replay");
    }

    void aRecordingSeesACallButNotTheExtraction() {
        const auto file = folder_.record([](Recording& recording) {
            const LazyMode has_no_effect;
            recording.outputs(traced_square()(recording.input(tensor(3.f), "x") + 1));
        });
        QCOMPARE(operators_of(file->trace()), (Names{"tensor", "add.Tensor", "mul.Tensor"}));
        QVERIFY(analyze(*file).clean());
    }

    void aRecordedCallLinksEachViewToItsReader() {
        const auto trace = extract_trace(
            [](const Tensor& x) {
                const std::vector<Tensor> rows = unbind(x);
                return rows[0] + rows[1];
            },
            {kMatrix});
        const Tensor x = zeros({4, 4}, ScalarType::Long);
        const auto file = folder_.record([&](Recording&) { trace(x); });
        QCOMPARE(file->trace().producer(file->trace().operands(StepId(1))[0]), StepId(0));
    }

    void eachInlinedCallWritesItsOwnCopyOfAConstant() {
        const auto shift =
            extract_trace([](const Tensor& x) { return add_(tensor(1.f), x); }, {kFloat});
        extract_trace([&](const Tensor& x) { return shift(shift(x)[0]); }, {kFloat})
            .save(folder_.path());
        QCOMPARE(items(ExplicitTrace::open(folder_.path())(tensor(5.f))), Doubles{7});
    }

    void readingRunsOnlyAncestorsAndKeepsThoseThatAreHeld() {
        const LazyMode lazy;
        const Tensor a = tensor(10.f);
        const Tensor b = tensor(2.f);
        const Tensor c = tensor(3.f);
        const Tensor w = a + b + c;
        const Tensor y = w * c;
        const Tensor z = y / (w - c);
        QCOMPARE(trace_of(z).trace.node_count(), 8);
        QVERIFY(!is_materialized(w));
        QCOMPARE(item(y), 45);
        QVERIFY(is_materialized(w) && !is_materialized(z));
        QCOMPARE(items(trace_of(z).inputs), (Doubles{15, 45}));
        QCOMPARE(item(z), 3.75);
    }

    void literalsAreConstantsAndMaterializedTensorsAreInputs() {
        const LazyMode lazy;
        const Tensor y = tensor(1.f) + tensor(2.f);
        QCOMPARE(trace_of(y * 3).inputs.size(), 0);
        materialize(y);
        const BoundTrace bound = trace_of(y * 3);
        QCOMPARE(items(bound.inputs), Doubles{3});
        QCOMPARE(result_of(bound), Doubles{9});
        QCOMPARE(items(trace_of(mark_input(tensor(4.f)) * tensor(5.f)).inputs), Doubles{4});
    }

    void aLazyTensorKeepsItsOperandsAsTheyWere() {
        const Tensor x = ones({2});
        Tensor y;
        {
            const LazyMode lazy;
            y = x + 1;
        }
        zero_(x);
        QCOMPARE(to_vector(y * 10 + x), (Doubles{20, 20}));
    }

    void aRandomDrawIsMadeOnce() {
        const LazyMode lazy;
        Tensor draw = randint(0, 1 << 30, {});
        const Tensor one = draw + 1;
        const Tensor other = add_(draw, 3) - 1;
        draw = {};
        const double second = item(other);
        QCOMPARE(item(one), second - 1);
    }

    void numbersActAsTheyDoAtOnce() {
        using enum ScalarType;
        for (const ScalarType dtype :
             {Float, Double, Half, BFloat16, Long, Int, Char, Byte, Bool}) {
            for (const Tensor& x : {full({}, 3, dtype), full({2}, 3, dtype)}) {
                const auto all = [&] {
                    return std::vector{x * 0.1, x + 2, x / 300, x * 0.5, x + true};
                };
                const std::vector<Tensor> expected = all();
                const LazyMode lazy;
                const std::vector<Tensor> actual = all();
                QVERIFY(std::ranges::equal(actual, expected, {}, &Tensor::dtype, &Tensor::dtype));
                QCOMPARE(contents_of(actual), contents_of(expected));
            }
        }
    }

    void layersCanBeDeferred() {
        const Tensor image = randn({2, 3, 8, 8});
        const Tensor filters = randn({4, 3, 3, 3});
        const auto model = [&] {
            const Tensor features =
                max_pool2d(relu_(convolution(image, filters, {}, {.padding = {1}})), {2});
            const Tensor mixed =
                attention(features, transpose(features, 2, 3), layer_norm(features, {4}));
            const Tensor joined = cat({mixed, matmul(mixed, features)}, 1);
            return topk(softmax(flatten(joined, 1), 1), 3).values;
        };
        const Tensor expected = model();
        const LazyMode lazy;
        QVERIFY(!is_materialized(model()));
        QVERIFY(equal(model(), expected));
    }

    void anErrorInTheElementsSurfacesAtTheRead() {
        const LazyMode lazy;
        const Tensor picked = index_select(ones({2}), 0, tensor({5L}));
        VERIFY_CONTAINS(error_of([&] { item(picked); }), "index_select");
        QCOMPARE(item(ones({}) + 1), 2);
    }

    void aMillionLazyStepsAreEvaluatedAndDestroyedWithoutRecursion() {
        const LazyMode lazy;
        const Tensor one = tensor(1);
        const auto chain = [&] {
            Tensor total = tensor(0);
            for (int step = 0; step < 1'000'000; ++step) {
                total = total + one;
            }
            return total;
        };
        QVERIFY(!is_materialized(chain()));
        QCOMPARE(item(chain()), 1e6);
    }

    void everyWayToRunAProgramGivesTheSameTensors() {
        for (unsigned seed = 0; seed < 150; ++seed) {
            const Tensor x = matrix_from(1);
            const auto expected = contents_of(random_program(seed, x));
            const auto trace = extract_trace(
                [&](const Tensor& input) { return random_program(seed, input); }, {kMatrix});
            QCOMPARE(contents_of(trace(x)), expected);
            QCOMPARE(contents_of(trace(t(contiguous(t(x))))), expected);
            if (seed % 5 == 0) {
                trace.save(folder_.path());
                QCOMPARE(contents_of(ExplicitTrace::open(folder_.path())(x)), expected);
            }
            const LazyMode lazy;
            QCOMPARE(contents_of(random_program(seed, x)), expected);
            QCOMPARE(contents_of(trace(x + 0)), expected);
            unsigned step = seed;
            const auto read_some = [&](const Tensor& held) {
                if (++step % 3 == 0) {
                    materialize(held);
                }
            };
            QCOMPARE(contents_of(random_program(seed, x, read_some)), expected);
        }
    }

    void lazyTensorsOutliveTheDroppingOfOldSteps() {
        const LazyMode lazy;
        const Tensor early = tensor({1, 2}) * 3;
        const Tensor first = select(early, 0, 0);
        Tensor total = tensor(0);
        for (int step = 0; step < 5000; ++step) {
            total = materialize(total + 1);
            first += 1;
        }
        QCOMPARE(to_vector(early + total), (Doubles{10003, 5006}));
    }

    void onlyTheConstantsThatDifferArePromoted() {
        const auto after_one_times_two = [](const BoundTrace& next) {
            TraceCache cache;
            cache.look_up(product(1, 2));
            return cache.look_up(next);
        };
        const BoundTrace both = after_one_times_two(product(3, 4));
        QCOMPARE(items(both.inputs), (Doubles{3, 4}));
        QCOMPARE(result_of(both), Doubles{12});
        const BoundTrace second = after_one_times_two(product(1, 3));
        QCOMPARE(items(second.inputs), Doubles{3});
        QCOMPARE(result_of(second), Doubles{3});
        const BoundTrace none =
            after_one_times_two(product(tensor({{1.f, 2.f, 3.f}}), tensor(5.f)));
        QCOMPARE(none.inputs.size(), 0);
        QCOMPARE(result_of(none), (Doubles{5, 10, 15}));
        QCOMPARE(after_one_times_two(product(tensor(3), tensor(4))).inputs.size(), 0);
    }

    void promotedConstantsFollowTheInputsAndTheTraceIsReused() {
        TraceCache cache;
        const auto look_up = [&](float constant) {
            return cache.look_up(product(tensor(constant), mark_input(tensor(10.f))));
        };
        look_up(1);
        const BoundTrace second = look_up(2);
        QCOMPARE(items(second.inputs), (Doubles{10, 2}));
        QCOMPARE(&look_up(3).trace.trace(), &second.trace.trace());
        QCOMPARE(cache.size(), 1);
    }

    void withoutPromotionConstantsStayInTheTrace() {
        TraceCache cache;
        cache.set_promotion(false);
        cache.look_up(product(1, 2));
        const BoundTrace bound = cache.look_up(product(3, 4));
        QCOMPARE(bound.inputs.size(), 0);
        QCOMPARE(result_of(bound), Doubles{12});
        QCOMPARE(result_of(cache.look_up(product(1, 2))), Doubles{2});
        QCOMPARE(cache.size(), 2);
    }

    void differentTracesWithOneSignatureAreAllCached() {
        trace_cache().clear();
        const LazyMode lazy;
        const Tensor a = mark_input(tensor(6.f));
        const Tensor b = mark_input(tensor(2.f));
        for (int round = 0; round < 2; ++round) {
            QCOMPARE(items({a + b, a * b, a - b - a, a - b - b}), (Doubles{8, 12, -2, 2}));
            QCOMPARE(trace_cache().size(), 4);
        }
    }

    void theCacheDropsWhatWasUsedLongestAgo() {
        TraceCache cache({.traces = 2, .bytes = 100'000});
        const auto look_up = [&](int count) {
            return cache.look_up(product(tensor(Doubles(count)), tensor(1.0))).trace;
        };
        const ExplicitTrace one = look_up(1);
        const ExplicitTrace two = look_up(2);
        look_up(1);
        look_up(3);
        look_up(100'000);
        QCOMPARE(cache.size(), 2);
        QVERIFY(&look_up(1).trace() == &one.trace());
        QVERIFY(&look_up(2).trace() != &two.trace());
    }

    void threadsShareTheCacheAndLazyTensors() {
        TraceCache cache({.traces = 2});
        const LazyMode lazy;
        const Tensor shared = tensor(1.f) + 1;
        std::atomic<int> right = 0;
        std::vector<std::jthread> threads(4);
        for (int thread = 0; thread < 4; ++thread) {
            threads[thread] = std::jthread([&, thread] {
                const LazyMode own;
                for (int round = 0; round < 200; ++round) {
                    right += item(shared * round + thread) == 2 * round + thread;
                    const Doubles factors(1 + round % 3, round);
                    right += result_of(cache.look_up(product(tensor(factors), tensor(2.0))))[0] ==
                             2 * round;
                }
            });
        }
        threads.clear();
        QCOMPARE(right.load(), 1600);
    }
};

QTEST_GUILESS_MAIN(EngineTracesTest)
#include "engine_traces_test.moc"
