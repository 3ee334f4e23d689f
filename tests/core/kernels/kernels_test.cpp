// The rules that all operators share. Each operator's values are compared with PyTorch's in
// tests/python/test_conformance.py.
#include <QTest>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/tensor/error.h"
#include "tests/core/kernels/calls.h"

using namespace traceglass;
using namespace traceglass::test;
using enum ScalarType;

namespace {

Tensor counting(const Dims& sizes, ScalarType dtype = Float) {
    Numbers values(Window::contiguous(dtype, sizes).numel());
    std::iota(values.begin(), values.end(), 0);
    return tensor(sizes, values, dtype);
}

ScalarType type_of_sum(const Tensor& self, const Named& other) {
    return run("add", {{"self", self}, other}).dtype();
}

}  // namespace

class KernelsTest : public QObject {
    Q_OBJECT

private slots:
    void operandsBroadcast() {
        const Tensor sum = run(
            "add",
            {{"self", tensor({2, 1}, {10, 20})}, {"other", tensor({3}, {1, 2, 3})}, {"alpha", 2}});
        QCOMPARE(sum.sizes(), (Dims{2, 3}));
        QCOMPARE(numbers(sum), (Numbers{12, 14, 16, 22, 24, 26}));
    }

    void numbersAndScalarsYieldToTensorsOfTheirKind() {
        QCOMPARE(type_of_sum(counting({2}, Half), {"other", 1.5}), Half);
        QCOMPARE(type_of_sum(counting({2}, Half), {"other", counting({}, Double)}), Half);
        QCOMPARE(type_of_sum(counting({2}, Int), {"other", counting({}, Double)}), Double);
        QCOMPARE(type_of_sum(counting({2}, Int), {"other", 1.5}), Float);
        QCOMPARE(type_of_sum(counting({2}, Bool), {"other", 1}), Long);
        QCOMPARE(type_of_sum(counting({2}, Byte), {"other", counting({2}, Char)}), Short);
        QCOMPARE(type_of_sum(counting({2}, Half), {"other", counting({2}, BFloat16)}), Float);
    }

    void narrowDtypesWrapAndRound() {
        QCOMPARE(numbers(run("add", {{"self", tensor({1}, {250}, Byte)}, {"other", 10}})),
                 Numbers{4});
        QCOMPARE(numbers(run("add", {{"self", tensor({1}, {256}, BFloat16)}, {"other", 1}})),
                 Numbers{256});
        QCOMPARE(numbers(run("eq", {{"self", tensor({1}, {0.1}, Half)}, {"other", 0.1}})),
                 Numbers{1});
    }

    void onlyASingleHalfElementMayBeFilledToOverflow() {
        QVERIFY(near(run("scalar_tensor", {{"s", -1e9}, {"dtype", Half}}), {-INFINITY}));
        QVERIFY(Invocation("fill_", {{"self", counting({2}, Half)}, {"value", -1e9}})
                    .error()
                    .ends_with("does not fit in Half"));
    }

    void nanWinsExtremes() {
        const Tensor x = tensor({3}, {1, NAN, -1});
        QVERIFY(near(run("relu", {{"self", x}}), {1, NAN, 0}));
        QVERIFY(near(run("minimum", {{"self", x}, {"other", 0}}), {0, NAN, -1}));
        QVERIFY(near(run("max", {{"self", x}}), {NAN}));
        QCOMPARE(numbers(run("argmin", {{"self", x}})), Numbers{1});
        QVERIFY(near(run("sort", {{"self", x}}), {-1, 1, NAN}));
    }

    void emptyTensorsReduceToTheIdentity() {
        const Tensor none = counting({2, 0});
        QCOMPARE(numbers(run("sum", {{"self", none}, {"dim", list({1})}})), (Numbers{0, 0}));
        QVERIFY(near(run("mean", {{"self", none}}), {NAN}));
        QCOMPARE(numbers(run("mm", {{"self", none}, {"mat2", counting({0, 1})}})), (Numbers{0, 0}));
    }

    void resultsKeepTheMemoryOrderOfTheirOperands() {
        const Tensor result = run("neg", {{"self", run("t", {{"self", counting({2, 3})}})}});
        QCOMPARE(result.strides(), (Dims{1, 3}));
        QCOMPARE(numbers(result), (Numbers{0, -3, -1, -4, -2, -5}));
    }

    void inPlaceFormsWriteThroughViews() {
        const Tensor base = counting({2, 2});
        const Tensor column = run("select", {{"self", base}, {"dim", 1}, {"index", -1}});
        QCOMPARE(run("mul_", {{"self", column}, {"other", 10}}).identity(), column.identity());
        QCOMPARE(numbers(base), (Numbers{0, 10, 2, 30}));
        run("t_", {{"self", base}});
        QCOMPARE(numbers(base), (Numbers{0, 2, 10, 30}));
    }

    void anOperandThatOverlapsTheDestinationIsReadFirst() {
        const Tensor x = counting({2, 2});
        run("add_", {{"self", x}, {"other", run("t", {{"self", x}})}});
        QCOMPARE(numbers(x), (Numbers{0, 3, 3, 6}));
    }

    void aFactoryTakesItsDtypeFromTheDestinationAndResizesIt() {
        const Tensor out = Tensor::allocate(Int, {0});
        QCOMPARE(run("arange", {{"end", 5}, {"out", out}}).identity(), out.identity());
        QCOMPARE(out.dtype(), Int);
        QCOMPARE(numbers(out), (Numbers{0, 1, 2, 3, 4}));
    }

    void onlyViewsShareStorage() {
        const Tensor x = counting({2, 2});
        QCOMPARE(run("t", {{"self", x}}).storage(), x.storage());
        QVERIFY(run("t_copy", {{"self", x}}).storage() != x.storage());
        QVERIFY(run("flip", {{"self", x}, {"dims", list({})}}).storage() != x.storage());
    }

    void inferenceGivesTheWindowsThatRunningDoes() {
        const Tensor x = run("t", {{"self", counting({4, 3})}});
        const std::vector<Invocation> invocations{
            {"mul", {{"self", x}, {"other", 2}}},
            {"add", {{"self", x}, {"other", x}, {"out", counting({0}, Double)}}},
            {"split", {{"self", x}, {"split_size", 3}, {"dim", 1}}},
            {"cat", {{"tensors", std::vector{x, x}}}},
            {"mm", {{"self", x}, {"mat2", counting({4, 2})}}},
            {"topk", {{"self", x}, {"k", 2}}},
            {"native_layer_norm", {{"input", x}, {"normalized_shape", list({4})}}},
            {"embedding", {{"weight", x}, {"indices", counting({1, 2}, Long)}}},
        };
        for (const Invocation& invocation : invocations) {
            QVERIFY2(std::ranges::equal(invocation.infer(), invocation.run().tensors, {}, {},
                                        &Tensor::window),
                     invocation.call.op.c_str());
        }
    }

    void inferenceAllocatesNothing() {
        const Dims huge{1 << 20, 1 << 20};
        QCOMPARE(Invocation("randn", {{"size", list(huge)}}).infer().at(0).sizes, huge);
    }

    void inferenceRefusesSizesThatDependOnElements() {
        QVERIFY_THROWS_EXCEPTION(Error, Invocation("nonzero", {{"self", counting({2})}}).infer());
    }

    void errorsNameTheOperatorAndItsOperands() {
        const Tensor x = counting({2, 3});
        const Tensor indices = tensor({1}, {3}, Long);
        QCOMPARE(Invocation("mm", {{"self", x}, {"mat2", x}}).error(),
                 "aten::mm(self: CPUFloatType{2,3}, mat2: CPUFloatType{2,3}): "
                 "2×3 and 2×3 matrices cannot be multiplied");
        QCOMPARE(Invocation("remainder", {{"self", indices}, {"other", 0}}).error(),
                 "aten::remainder(self: CPULongType{1}): integer division by zero");
        QCOMPARE(Invocation("embedding", {{"weight", x}, {"indices", indices}}).error(),
                 "aten::embedding(weight: CPUFloatType{2,3}, indices: CPULongType{1}): "
                 "index 3 is out of range for a dimension of size 2");
        QCOMPARE(Invocation("sum", {{"self", x}, {"dim", list({2})}}).error(),
                 "aten::sum(self: CPUFloatType{2,3}): "
                 "dimension 2 is out of range: it must be from -2 to 1");
        QCOMPARE(
            Invocation("div_", {{"self", indices}, {"other", 2}}).error(),
            "aten::div_(self: CPULongType{1}): a result of dtype Float cannot be cast to Long");
    }

    void whatIsNotImplementedIsNotSupported() {
        const Tensor x = counting({2});
        QVERIFY(Invocation("add", {{"self", x}, {"other", x}}).supported());
        QVERIFY(Invocation("add", {{"self", x}, {"other", counting({3})}}).supported());
        QVERIFY(!Invocation("_fft_r2c", {{"self", x}}).supported());
        QVERIFY(!Invocation("add", {{"self", x}, {"other", x}, {"novel", true}}).supported());
        QVERIFY(!Invocation("add", {{"self", x}, {"other", std::complex(0.0, 1.0)}}).supported());
        QVERIFY(!Invocation("neg", {{"self", Tensor::allocate(ComplexFloat, {1})}}).supported());
        QVERIFY(!Invocation("resize", {{"self", x}, {"size", list({4})}}).supported());
    }

    // No sample of the conformance test reaches it without a GPU.
    void cudnnBatchNormNormalizesAndUpdatesItsRunningStatistics() {
        const Tensor mean = tensor({1}, {0});
        const Tensor variance = tensor({1}, {1});
        const Tensor output = run("cudnn_batch_norm", {{"input", tensor({2, 1}, {1, 5})},
                                                       {"weight", tensor({1}, {3})},
                                                       {"bias", tensor({1}, {10})},
                                                       {"running_mean", mean},
                                                       {"running_var", variance},
                                                       {"training", true},
                                                       {"exponential_average_factor", 0.5},
                                                       {"epsilon", 0.0}});
        QVERIFY(near(output, {7, 13}));
        QVERIFY(near(mean, {1.5}));
        QVERIFY(near(variance, {4.5}));
    }

    void aSeedRepeatsTheDraws() {
        const auto draw = [](std::uint64_t seed) {
            kernels::set_seed(seed);
            return numbers(run("randperm", {{"n", 20}}));
        };
        QCOMPARE(draw(1), draw(1));
        QVERIFY(draw(1) != draw(2));
        QVERIFY(std::ranges::is_permutation(draw(3), numbers(counting({20}))));
    }

    void drawsHaveTheMomentsOfTheirDistribution() {
        kernels::set_seed(1);
        const Named size{"size", list({40000})};
        const auto has_moments = [](const Tensor& draws, double mean, double variance) {
            const Tensor reals = run("_to_copy", {{"self", draws}, {"dtype", Double}});
            return near(run("mean", {{"self", reals}}), {mean}, 0.03) &&
                   near(run("var", {{"self", reals}}), {variance}, 0.03 * variance);
        };
        QVERIFY(has_moments(run("randn", {size}), 0, 1));
        QVERIFY(has_moments(run("rand", {size}), 0.5, 1.0 / 12));
        QVERIFY(has_moments(run("randint", {{"low", -1}, {"high", 3}, size}), 0.5, 1.25));
        QVERIFY(has_moments(run("bernoulli_", {{"self", run("empty", {size})}, {"p", 0.25}}), 0.25,
                            0.1875));
        QVERIFY(has_moments(
            run("multinomial",
                {{"self", tensor({3}, {1, 0, 3})}, {"num_samples", 40000}, {"replacement", true}}),
            1.5, 0.75));
    }
};

QTEST_APPLESS_MAIN(KernelsTest)
#include "kernels_test.moc"
