// Options, type names and the operators, run at once.
#include <cmath>
#include <sstream>
#include <type_traits>

#include "tests/core/engine/engine_checks.h"

using namespace traceglass;
using namespace traceglass::test;

namespace {

Tensor matrix() {
    return tensor({{1.f, 2.f, 3.f}, {4.f, 5.f, 6.f}});
}

bool is_near(const Tensor& actual, const Doubles& expected) {
    return allclose(to(actual, ScalarType::Double), tensor(expected, actual.sizes()), 1e-4, 1e-4);
}

}  // namespace

class EngineOperatorsTest : public QObject {
    Q_OBJECT

private slots:
    void optionsDefaultToFloatCpuStridedAndRememberWhatWasSet() {
        const TensorOptions unset;
        QCOMPARE(unset.dtype(), ScalarType::Float);
        QCOMPARE(unset.device(), Device{DeviceKind::CPU});
        QCOMPARE(unset.layout(), Layout::Strided);
        QVERIFY(!unset.has_dtype() && !unset.has_device() && !unset.has_layout());

        const TensorOptions set = unset.dtype(ScalarType::Float);
        QVERIFY(set.has_dtype() && !set.has_device());
    }

    void mergingTakesTheSetFieldsOfTheRightSide() {
        const auto left = TensorOptions(ScalarType::Double).layout(Layout::Sparse);
        const auto merged = left.merge_in(TensorOptions(ScalarType::Float));
        QCOMPARE(merged.dtype(), ScalarType::Float);
        QCOMPARE(merged.layout(), Layout::Sparse);
        QVERIFY(!merged.has_device());
    }

    void aTypeGivesOptionsOnlyTogetherWithADtype() {
        static_assert(!std::is_convertible_v<Type, TensorOptions>);
        const Type cuda{DeviceKind::CUDA, Layout::Sparse};
        const TensorOptions options = cuda.options(ScalarType::Half, 1);
        QCOMPARE(options.dtype(), ScalarType::Half);
        QCOMPARE(options.device(), (Device{DeviceKind::CUDA, 1}));
        QCOMPARE(options.layout(), Layout::Sparse);
        QCOMPARE(cuda.options(ScalarType::Half).device().index, -1);
        QCOMPARE(cuda.options(ScalarType::Half, Device{DeviceKind::CUDA, 1}), options);
        VERIFY_CONTAINS(error_of([&] { cuda.options(ScalarType::Half, Device{}); }), "cpu");
    }

    void theEngineMakesOnlyStridedCpuTensors() {
        QCOMPARE(zeros({2}, Type{}.options(ScalarType::Int)).toString(), "CPUIntType");
        VERIFY_CONTAINS(
            error_of([] { zeros({2}, Type{DeviceKind::CUDA}.options(ScalarType::Half)); }),
            "cannot make a CUDAHalfType");
    }

    void typeNamesJoinBackendAndScalarType() {
        static_assert(!std::is_polymorphic_v<Type> && !std::is_polymorphic_v<Tensor>);
        QCOMPARE(Type{DeviceKind::CUDA}.toString(ScalarType::Half), "CUDAHalfType");
        QCOMPARE((Type{DeviceKind::CPU, Layout::Sparse}.toString(ScalarType::Float)),
                 "SparseCPUFloatType");
        QCOMPARE(Tensor().toString(), "UndefinedType");
        using enum ScalarType;
        Names names;
        for (const ScalarType dtype :
             {Float, Double, Half, BFloat16, Long, Int, Short, Char, Byte, Bool}) {
            names.push_back(ones({1}, dtype).toString());
        }
        QCOMPARE(names, (Names{"CPUFloatType", "CPUDoubleType", "CPUHalfType", "CPUBFloat16Type",
                               "CPULongType", "CPUIntType", "CPUShortType", "CPUCharType",
                               "CPUByteType", "CPUBoolType"}));
    }

    void aPrintedTensorEndsWithItsType() {
        std::ostringstream text;
        text << matrix();
        QVERIFY(text.str().ends_with("[ CPUFloatType{2,3} ]"));
    }

    void literalDataTakesItsDtypeFromItsNumbers() {
        QCOMPARE(type_name(tensor(1.5).window()), "CPUDoubleType{}");
        QCOMPARE(type_name(tensor({1, 2, 3}).window()), "CPUIntType{3}");
        QCOMPARE(type_name(tensor({{true}, {false}}).window()), "CPUBoolType{2,1}");
        QCOMPARE(type_name(tensor(std::vector<std::uint8_t>(6), {3, 2}).window()),
                 "CPUByteType{3,2}");
        QCOMPARE(item<std::int64_t>(tensor(std::int64_t{1} << 60) + 1),
                 (std::int64_t{1} << 60) + 1);
        QCOMPARE(to_vector<bool>(t(matrix()) > 2),
                 (std::vector{false, true, false, true, true, true}));
    }

    void factoriesTakeTheirOptionsFromTheDestinationAndResizeIt() {
        const Tensor o = empty({0}, ScalarType::Int);
        QCOMPARE(arange(5, {.out = o}).identity(), o.identity());
        QCOMPARE(type_name(o.window()), "CPUIntType{5}");
        QCOMPARE(to_vector(o), (Doubles{0, 1, 2, 3, 4}));
        QCOMPARE(to_vector(arange(1, 8, 3, {.out = o})), (Doubles{1, 4, 7}));
        QCOMPARE(to_vector(zeros({2}, {.out = o})), (Doubles{0, 0}));
        QCOMPARE(to_vector(ones({3}, {.out = o})), (Doubles{1, 1, 1}));
        QCOMPARE(to_vector(full({1, 2}, 7, {.out = o})), (Doubles{7, 7}));
        QCOMPARE(to_vector(eye(2, {.out = o})), (Doubles{1, 0, 0, 1}));
        QCOMPARE(to_vector(linspace(0, 10, 3, {.out = o})), (Doubles{0, 5, 10}));
        QCOMPARE(to_vector(randint(4, 5, {2}, {.out = o})), (Doubles{4, 4}));
        QCOMPARE(to_vector(sort(randperm(4, {.out = o})).values), (Doubles{0, 1, 2, 3}));
        QCOMPARE(type_name(empty({2, 9}, {.out = o}).window()), "CPUIntType{2,9}");

        const Tensor real = empty({0}, ScalarType::Double);
        rand({1000}, {.out = real});
        QVERIFY(is_nonzero(all((real >= 0) & (real < 1))));
        QCOMPARE(type_name(randn({3}, {.out = real}).window()), "CPUDoubleType{3}");
    }

    void aSeedRepeatsTheDraws() {
        manual_seed(7);
        const Tensor first = randn({8});
        QVERIFY(!equal(first, randn({8})));
        manual_seed(7);
        QVERIFY(equal(first, randn({8})));
    }

    void viewsSeeLaterWrites() {
        const Tensor y = matrix();
        const Tensor column = select(t(y), 0, 1);
        select(y, 0, 0) += 10;
        QCOMPARE(to_vector(column), (Doubles{12, 5}));
        ones({2, 3}, {.out = y});
        QCOMPARE(to_vector(column), (Doubles{1, 1}));
        data_ptr<float>(y)[4] = 9;
        QCOMPARE(to_vector(column), (Doubles{1, 9}));
    }

    void numbersMayStandOnEitherSide() {
        const Tensor x = tensor({1, 2, 4});
        QCOMPARE(to_vector(10 - x), (Doubles{9, 8, 6}));
        QCOMPARE(to_vector(2 / x), (Doubles{2, 1, 0.5}));
        QCOMPARE(to_vector(2 < x), (Doubles{0, 0, 1}));
        QCOMPARE(to_vector(2 >= x), (Doubles{1, 1, 0}));
        QCOMPARE(to_vector(2 == x), (Doubles{0, 1, 0}));
        QCOMPARE(to_vector(x != -x * -1), (Doubles{0, 0, 0}));
        QCOMPARE((x * 2).dtype(), ScalarType::Int);
        QCOMPARE((x * 2.0).dtype(), ScalarType::Float);
    }

    void pointwiseOperatorsMatchTheStandardLibrary() {
        using Unary = Tensor (*)(const Tensor&, const Out&);
        const double v = 1.25;
        const double logistic = 1 / (1 + std::exp(-v));
        const std::vector<std::pair<Unary, double>> cases = {
            {abs, v},
            {neg, -v},
            {sign, 1},
            {reciprocal, 0.8},
            {sqrt, std::sqrt(v)},
            {rsqrt, 1 / std::sqrt(v)},
            {exp, std::exp(v)},
            {expm1, std::expm1(v)},
            {log, std::log(v)},
            {log1p, std::log1p(v)},
            {log2, std::log2(v)},
            {sin, std::sin(v)},
            {cos, std::cos(v)},
            {tan, std::tan(v)},
            {erf, std::erf(v)},
            {floor, 1},
            {ceil, 2},
            {round, 1},
            {trunc, 1},
            {tanh, std::tanh(v)},
            {sigmoid, logistic},
            {relu, v},
            {silu, v * logistic},
            {gelu, v * (1 + std::erf(v / std::sqrt(2))) / 2},
            {hardsigmoid, (v + 3) / 6},
            {hardswish, v * (v + 3) / 6},
            {logical_not, 0},
            {isnan, 0},
            {isinf, 0}};
        for (const auto& [function, expected] : cases) {
            QVERIFY2(is_near(function(tensor(v), {}), {expected}),
                     qPrintable(QString::number(expected)));
        }
        const Tensor x = tensor({-2.f, 3.f});
        const Tensor y = tensor({1.f, 1.f});
        QVERIFY(is_near(atan2(x, y), {std::atan(-2), std::atan(3)}));
        QVERIFY(is_near(leaky_relu(x, 0.1), {-0.2, 3}));
        QCOMPARE(to_vector(maximum(x, y) + 10 * minimum(x, y)), (Doubles{-19, 13}));
        QCOMPARE(to_vector(pow(x, 2)), (Doubles{4, 9}));
        QCOMPARE(to_vector(clamp(x, {}, 2)), (Doubles{-2, 2}));
        QCOMPARE(to_vector(where(x > 0, x, y)), (Doubles{1, 3}));
        QCOMPARE(to_vector(masked_fill(x, ~(x > 0), 8)), (Doubles{8, 3}));
        QCOMPARE(to_vector(logical_or(x > 0, logical_and(x, y < 0))), (Doubles{0, 1}));
        QCOMPARE(to_vector(masked_fill_(clamp_(relu_(clone(x)), 1), x > 0, 5)), (Doubles{1, 5}));
    }

    void reductionsTakeOneDimensionOrSeveral() {
        const Tensor x = matrix();
        QCOMPARE(item(sum(x)) + item(mean(x)), 24.5);
        QCOMPARE(item(max(x)) - item(min(x)), 5);
        QCOMPARE(to_vector(sum(x, 0)), (Doubles{5, 7, 9}));
        QCOMPARE(mean(x, {0, 1}, true).sizes(), (Dims{1, 1}));
        QCOMPARE(to_vector(prod(x, 1)), (Doubles{6, 120}));
        QVERIFY(is_near(logsumexp(log(x), 1), {std::log(6), std::log(15)}));
        QCOMPARE(to_vector(var(x, -1)), (Doubles{1, 1}));
        QCOMPARE(to_vector(amax(x, 1) * amin(x, 1)), (Doubles{3, 24}));
        QCOMPARE(item(argmax(x)), 5);
        QCOMPARE(to_vector(argmin(-x, 1)), (Doubles{2, 2}));
        QCOMPARE(to_vector(any(x > 5, 1)), (Doubles{0, 1}));
        QCOMPARE(to_vector(all(x > 1, 0)), (Doubles{0, 1, 1}));
        QCOMPARE(to_vector(cumsum(x, 1)), (Doubles{1, 3, 6, 4, 9, 15}));
        QCOMPARE(to_vector(topk(x, 2).indices), (Doubles{2, 1, 2, 1}));
    }

    void elementsMoveAsInPyTorch() {
        const Tensor x = matrix();
        const Tensor index = tensor({{2L}, {0L}});
        QCOMPARE(to_vector(reshape(permute(x, {1, 0}), {-1})), (Doubles{1, 4, 2, 5, 3, 6}));
        QCOMPARE(to_vector(cat({split(x, 2, 1)[1], slice(x, 1, 0, 1)}, 1)), (Doubles{3, 1, 6, 4}));
        QCOMPARE(to_vector(stack(unbind(x), 1)), (Doubles{1, 4, 2, 5, 3, 6}));
        QCOMPARE(to_vector(repeat(diagonal(x), {2})), (Doubles{1, 5, 1, 5}));
        QCOMPARE(to_vector(roll(flip(x, {0}), {1}, {1})), (Doubles{6, 4, 5, 3, 1, 2}));
        QCOMPARE(to_vector(pad(select(x, 0, 0), {1, 0}, 9)), (Doubles{9, 1, 2, 3}));
        QCOMPARE(to_vector(tril(x) - triu(x, 2)), (Doubles{1, 0, -3, 4, 5, 0}));
        QCOMPARE(to_vector(gather(x, 1, index)), (Doubles{3, 4}));
        QCOMPARE(to_vector(index_select(x, 1, squeeze(index, 1))), (Doubles{3, 1, 6, 4}));
        QCOMPARE(to_vector(scatter(zeros_like(x), 1, index, x)), (Doubles{0, 0, 1, 4, 0, 0}));
        QCOMPARE(to_vector(embedding(t(x), index)), (Doubles{3, 6, 1, 4}));
        QCOMPARE(to_vector(masked_select(x, x > 4)), (Doubles{5, 6}));
        QCOMPARE(to_vector(nonzero(x == 6)), (Doubles{1, 2}));
    }

    void matmulEqualsASumOfProductsAtEveryRank() {
        const std::vector<Dims> lefts = {{3}, {2, 3}, {4, 2, 3}, {5, 1, 2, 3}, {0, 3}};
        const std::vector<Dims> rights = {{3}, {3, 2}, {4, 3, 2}, {1, 3, 2}, {5, 4, 3, 2}};
        for (const Dims& left : lefts) {
            for (const Dims& right : rights) {
                const Tensor a = randint(-5, 5, left, ScalarType::Float);
                const Tensor b = randint(-5, 5, right, ScalarType::Float);
                const Tensor rows = unsqueeze(a.rank() == 1 ? unsqueeze(a, 0) : a, -1);
                const Tensor columns = unsqueeze(b.rank() == 1 ? unsqueeze(b, 1) : b, -3);
                Tensor expected = sum(rows * columns, -2);
                expected = a.rank() == 1 ? squeeze(expected, -2) : expected;
                expected = b.rank() == 1 ? squeeze(expected, -1) : expected;
                QVERIFY(equal(matmul(a, b), expected));
            }
        }
    }

    void layersGiveTheirWorkedResults() {
        const Tensor x = tensor({1.f, 0.f, -1.f});
        QCOMPARE(to_vector(linear(x, matrix(), tensor({10.f, 20.f}))), (Doubles{8, 18}));
        QCOMPARE(linear(ones({4, 5, 3}), matrix()).sizes(), (Dims{4, 5, 2}));
        QVERIFY(is_near(softmax(log(tensor({1.f, 3.f})), 0), {0.25, 0.75}));
        QVERIFY(is_near(log_softmax(zeros({2}), 0), {-std::log(2), -std::log(2)}));
        QCOMPARE(item(mse_loss(x, x + 3)), 9);
        QCOMPARE(item(max(dropout(ones({100}), 0.5))), 2);
        QCOMPARE(item(multinomial(relu(-x), 1)), 2);
        QVERIFY(is_near(layer_norm(x, {3}), {std::sqrt(1.5), 0, -std::sqrt(1.5)}));
    }

    void imageLayersGiveTheirWorkedResults() {
        const Tensor image = view(arange(16, ScalarType::Float), {1, 1, 4, 4});
        const Tensor box = ones({1, 1, 2, 2});
        QCOMPARE(to_vector(convolution(image, box, ones({1}), {.stride = {2}})),
                 (Doubles{11, 19, 43, 51}));
        QCOMPARE(convolution(image, box, {}, {.stride = {2}, .transposed = true}).sizes(),
                 (Dims{1, 1, 8, 8}));
        QCOMPARE(to_vector(max_pool2d(image, {2})), (Doubles{5, 7, 13, 15}));
        QCOMPARE(to_vector(avg_pool2d(image, {2})), (Doubles{2.5, 4.5, 10.5, 12.5}));
        QCOMPARE(item(adaptive_avg_pool2d(image, {1, 1})), 7.5);
        QCOMPARE(to_vector(upsample_nearest2d(image, {2, 2})), (Doubles{0, 2, 8, 10}));
        QCOMPARE(to_vector(upsample_bilinear2d(image, {2, 2}, true)), (Doubles{0, 3, 12, 15}));
        QVERIFY(is_near(batch_norm(box, tensor({5.f}), tensor({4.f})), Doubles(4, -2)));
        QCOMPARE(flatten(image, -3).sizes(), (Dims{1, 16}));
        QCOMPARE(flatten(image).sizes(), Dims{16});
    }

    void attentionEqualsItsFormula() {
        const Tensor q = randn({2, 3, 5, 4});
        const Tensor k = randn({2, 3, 5, 4});
        const Tensor v = randn({2, 3, 5, 4});
        const Tensor mask = triu(full({5, 5}, -1e9), 1);
        const Tensor expected = matmul(softmax(matmul(q, transpose(k, 2, 3)) / 2 + mask, -1), v);
        QVERIFY(allclose(attention(q, k, v, {.is_causal = true}), expected, 1e-4, 1e-4));
        QVERIFY(allclose(attention(q, k, v, {.mask = mask, .scale = 0.5}), expected, 1e-4, 1e-4));
    }

    void badArgumentsGiveErrorsThatNameTheCause() {
        const Tensor x = matrix();
        VERIFY_CONTAINS(error_of([&] { mm(x, x); }), "aten::mm");
        VERIFY_CONTAINS(error_of([&] { mm(x, x); }), "CPUFloatType{2,3}");
        VERIFY_CONTAINS(error_of([&] { add(x, Tensor()); }), "`other` is an undefined tensor");
        VERIFY_CONTAINS(error_of([&] { matmul(x, sum(x)); }), "at least one dimension");
        VERIFY_CONTAINS(error_of([&] { linear(Tensor(), x); }), "`input` is an undefined tensor");
        VERIFY_CONTAINS(error_of([&] { size(x, 2); }), "no dimension 2");
        VERIFY_CONTAINS(error_of([&] { item(x); }), "6 elements");
        VERIFY_CONTAINS(error_of([&] { is_nonzero(x); }), "CPUFloatType{2,3}");
        VERIFY_CONTAINS(error_of([&] { data_ptr<int>(x); }), "not int32");
        VERIFY_CONTAINS(error_of([] { to_vector(Tensor()); }), "undefined");
        VERIFY_CONTAINS(error_of([] { tensor({{1, 2}, {3}}); }), "one row has 2 numbers");
        VERIFY_CONTAINS(error_of([] { tensor(Doubles(5), {2, 3}); }), "5 numbers");
    }
};

QTEST_GUILESS_MAIN(EngineOperatorsTest)
#include "engine_operators_test.moc"
