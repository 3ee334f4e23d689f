// The vectorized, blocked and threaded kernels against plain loops, on sizes that cross the edges
// of their vectors and blocks. CMake runs this once for each instruction set.
#include <QTest>
#include <algorithm>
#include <cmath>
#include <random>
#include <thread>

#include "tests/core/kernels/calls.h"

using namespace traceglass;
using namespace traceglass::test;
using enum ScalarType;
using Index = std::int64_t;

namespace {

std::mt19937 generator(1);

Index one_of(const Dims& choices) {
    return choices[generator() % choices.size()];
}

// Small integers, whose sums of products are exact in every dtype that these tests use.
Tensor random_tensor(const Dims& sizes, ScalarType dtype = Float) {
    Numbers values(Window::contiguous(dtype, sizes).numel());
    std::ranges::generate(values, [] { return one_of({-1, 0, 1}); });
    return tensor(sizes, values, dtype);
}

Tensor random_matrix(Index rows, Index columns, ScalarType dtype) {
    return one_of({0, 1}) == 0 ? random_tensor({rows, columns}, dtype)
                               : run("t", {{"self", random_tensor({columns, rows}, dtype)}});
}

Numbers plain_product(const Tensor& left, const Tensor& right) {
    const Numbers a = numbers(left);
    const Numbers b = numbers(right);
    const Index depth = left.sizes()[1];
    const Index columns = right.sizes()[1];
    Numbers result(left.sizes()[0] * columns);
    for (Index i = 0; i < std::ssize(result); ++i) {
        for (Index k = 0; k < depth; ++k) {
            result[i] += a[i / columns * depth + k] * b[k * columns + i % columns];
        }
    }
    return result;
}

// Of one square image with square filters.
struct Convolution {
    Index groups, inputs, outputs, side, kernel, stride, padding, dilation;

    Index result_side() const {
        return (side + 2 * padding - dilation * (kernel - 1) - 1) / stride + 1;
    }

    Numbers plain(const Numbers& image, const Numbers& filters) const {
        const Index length = result_side();
        const Index taps = inputs * kernel * kernel;
        Numbers result(groups * outputs * length * length);
        for (Index i = 0; i < std::ssize(result); ++i) {
            const Index filter = i / length / length;
            for (Index tap = 0; tap < taps; ++tap) {
                const Index channel = filter / outputs * inputs + tap / kernel / kernel;
                const Index y =
                    i / length % length * stride + tap / kernel % kernel * dilation - padding;
                const Index x = i % length * stride + tap % kernel * dilation - padding;
                if (std::min(x, y) >= 0 && std::max(x, y) < side) {
                    result[i] +=
                        filters[filter * taps + tap] * image[(channel * side + y) * side + x];
                }
            }
        }
        return result;
    }
};

// Both signs of every magnitude that a float has, more densely near 1, and the special values.
Numbers all_kinds_of_floats() {
    Numbers values{0, INFINITY, -INFINITY, NAN};
    for (int step = -149 * 4; step < 128 * 4; ++step) {
        values.push_back(static_cast<float>(std::exp2(step / 4.0)));
        values.push_back(-values.back());
    }
    for (int step = -1200; step <= 1200; ++step) {
        values.push_back(static_cast<float>(step / 100.0));
    }
    return values;
}

}  // namespace

class FastPathsTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { kernels::set_threads(3); }

    void matrixProductsEqualPlainLoops() {
        for (int round = 0; round < 150; ++round) {
            const ScalarType dtype = std::array{Float, Float, Float, Half, Double, Long}[round % 6];
            const Index depth = one_of({0, 1, 16, 37, 300, 600});
            const Tensor left = random_matrix(one_of({1, 2, 5, 7, 16, 70, 300}), depth, dtype);
            const Tensor right = random_matrix(depth, one_of({1, 3, 16, 49, 64, 100, 530}), dtype);
            QVERIFY2(
                numbers(run("mm", {{"self", left}, {"mat2", right}})) == plain_product(left, right),
                (type_name(left.window()) + type_name(right.window())).c_str());
        }
    }

    void convolutionsEqualPlainLoops() {
        for (int round = 0; round < 100; ++round) {
            const bool depthwise = round % 2 == 0;
            const Convolution c{one_of({1, 3}),
                                depthwise ? 1 : one_of({2, 33}),
                                depthwise ? 1 : one_of({1, 8}),
                                one_of({5, 9, 23}),
                                one_of({1, 2, 3}),
                                one_of({1, 2, 3}),
                                one_of({0, 1, 2}),
                                one_of({1, 2})};
            const Tensor image = random_tensor({1, c.groups * c.inputs, c.side, c.side});
            const Tensor filters =
                random_tensor({c.groups * c.outputs, c.inputs, c.kernel, c.kernel});
            const Tensor result = run("convolution", {{"input", image},
                                                      {"weight", filters},
                                                      {"bias", Literal()},
                                                      {"stride", c.stride},
                                                      {"padding", c.padding},
                                                      {"dilation", c.dilation},
                                                      {"transposed", false},
                                                      {"output_padding", 0},
                                                      {"groups", c.groups}});
            QCOMPARE(numbers(result), c.plain(numbers(image), numbers(filters)));
        }
    }

    void copiesKeepEveryElementInAnyOrderOfDimensions() {
        Dims order{0, 1, 2};
        const Tensor block = random_tensor({37, 9, 210});
        do {
            const Tensor view = run("permute", {{"self", block}, {"dims", list(order)}});
            const Tensor copy = Tensor::allocate(Float, view.sizes());
            kernels::copy(copy, view);
            QCOMPARE(numbers(copy), numbers(view));
        } while (std::next_permutation(order.begin(), order.end()));
    }

    // The Double forms call the C library.
    void vectorFunctionsAgreeWithTheirDoubleForms() {
        const Numbers inputs = all_kinds_of_floats();
        for (const std::string name : {"exp", "log", "sin", "cos", "erf", "tanh", "sigmoid", "silu",
                                       "mish", "gelu", "elu", "softplus"}) {
            const auto apply = [&](ScalarType dtype) {
                return numbers(run(name, {{"self", tensor({std::ssize(inputs)}, inputs, dtype)}}));
            };
            const Numbers found = apply(Float);
            const Numbers exact = apply(Double);
            // The negative tail of gelu is accurate next to 1, as PyTorch's is, not next to itself.
            const double floor = name == "gelu" ? 3e-7 : 1e-36;
            for (std::size_t i = 0; i < inputs.size(); ++i) {
                const double wanted = static_cast<float>(exact[i]);
                QVERIFY2(found[i] == wanted || (std::isnan(found[i]) && std::isnan(wanted)) ||
                             std::abs(found[i] - wanted) <= 1e-6 * std::abs(wanted) + floor,
                         qPrintable(QString("%1(%2) is %3")
                                        .arg(name.c_str())
                                        .arg(inputs[i])
                                        .arg(found[i], 0, 'g', 9)));
            }
        }
    }

    void longSumsKeepTheirDigits() {
        const Tensor tenths = run("full", {{"size", list({3'000'001})}, {"fill_value", 0.1}});
        QVERIFY(near(run("sum", {{"self", tenths}}), {300'000.1}, 0.1));
    }

    void anErrorOnAnyThreadReachesTheCaller() {
        const Tensor divisors = run("arange", {{"start", -400'000}, {"end", 1}});
        QVERIFY(Invocation("fmod", {{"self", divisors}, {"other", divisors}})
                    .error()
                    .ends_with("integer division by zero"));
    }

    void severalThreadsMayRunKernelsAtOnce() {
        const Tensor left = random_tensor({60, 200});
        const Tensor right = random_tensor({200, 300});
        std::vector<Numbers> results(4);
        {
            std::vector<std::jthread> callers;
            callers.reserve(results.size());
            for (Numbers& result : results) {
                callers.emplace_back([&] {
                    for (int round = 0; round < 20; ++round) {
                        result = numbers(run("mm", {{"self", left}, {"mat2", right}}));
                    }
                });
            }
        }
        QCOMPARE(results, std::vector(results.size(), plain_product(left, right)));
    }
};

QTEST_APPLESS_MAIN(FastPathsTest)
#include "fast_paths_test.moc"
