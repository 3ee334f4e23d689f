// Regions, byte maps, elements, statistics and printing.
#include <QTest>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <vector>

#include "core/tensor/byte_map.h"
#include "core/tensor/printing.h"
#include "core/tensor/statistics.h"
#include "tests/core/tensor/random_window.h"

using namespace traceglass;

namespace {

template <typename T>
Tensor tensor_of(ScalarType dtype, Dims sizes, const std::vector<T>& elements) {
    Tensor tensor = Tensor::allocate(dtype, std::move(sizes));
    std::memcpy(tensor.bytes(), elements.data(), elements.size() * sizeof(T));
    return tensor;
}

Tensor counting(Dims sizes) {
    std::vector<std::int32_t> numbers(Window::contiguous(ScalarType::Int, sizes).numel());
    std::iota(numbers.begin(), numbers.end(), 0);
    return tensor_of(ScalarType::Int, std::move(sizes), numbers);
}

}  // namespace

class TensorTest : public QObject {
    Q_OBJECT

private slots:
    void aRegionIsExactlyTheBytesUnderItsWindow() {
        std::mt19937 random(1);
        for (int round = 0; round < 2000; ++round) {
            const Window window = random_window(random, ScalarType::Short);
            std::set<std::int64_t> visited;
            Region(window).for_each_run([&](ByteRange run) {
                for (std::int64_t byte = run.begin; byte < run.end; ++byte) {
                    visited.insert(byte);
                }
            });
            QCOMPARE(visited, bytes_under(window));
            if (!visited.empty()) {
                QCOMPARE(Region(window).hull(),
                         (ByteRange{*visited.begin(), *visited.rbegin() + 1}));
            }
        }
    }

    void aByteMapAgreesWithALabelPerByte() {
        std::mt19937 random(2);
        ByteMap map(7);
        std::vector<ByteMap::Label> labels(400, 7);
        for (int round = 0; round < 1000; ++round) {
            const Window written = random_window(random, ScalarType::Short);
            const auto label = static_cast<ByteMap::Label>(pick(random, 0, 3));
            map.assign(Region(written), label);
            for (const std::int64_t byte : bytes_under(written)) {
                labels[byte] = label;
            }

            const Window read = random_window(random, ScalarType::Byte);
            std::set<ByteMap::Label> found;
            std::set<ByteMap::Label> expected;
            map.for_each_label(Region(read), [&](ByteMap::Label each) { found.insert(each); });
            for (const std::int64_t byte : bytes_under(read)) {
                expected.insert(labels[byte]);
            }
            QCOMPARE(found, expected);
        }
    }

    void elementsComeInRowMajorOrderWhateverTheStrides() {
        std::mt19937 random(3);
        const Tensor storage = counting({200});
        for (int round = 0; round < 1000; ++round) {
            const Tensor view = storage.with_window(random_window(random, ScalarType::Int));
            std::vector<double> expected;
            for (std::int64_t position = 0; position < view.numel(); ++position) {
                const std::int64_t offset =
                    offset_of(view.window(), index_of(position, view.sizes()));
                expected.push_back(static_cast<double>(offset));
            }
            QCOMPARE(to_doubles(view), expected);
            QCOMPARE(to_doubles(contiguous_copy(view)), expected);
        }
    }

    void statisticsCountNanAndInfAndLeaveThemOut() {
        const double inf = std::numeric_limits<double>::infinity();
        const Tensor tensor =
            tensor_of<double>(ScalarType::Double, {7}, {0, 4, NAN, -inf, 4, 0, inf});
        const Statistics of = statistics(tensor);
        QCOMPARE((std::vector{of.count, of.zeros, of.nans, of.infinities}),
                 (std::vector{7L, 2L, 1L, 2L}));
        QCOMPARE((std::vector{of.min, of.max, of.mean, of.deviation}),
                 (std::vector{0.0, 4.0, 2.0, 2.0}));
        QCOMPARE(histogram(tensor, 0, 4, 3), (std::vector{2L, 0L, 2L}));
    }

    void statisticsOfTheLargestDoublesAreFinite() {
        const Statistics of =
            statistics(tensor_of<double>(ScalarType::Double, {2}, {1.5e308, 1.7e308}));
        QCOMPARE(of.mean, 1.6e308);
        QCOMPARE(of.deviation, 1e307);
    }

    void aTensorIsPrintedInRowsAndEndsWithItsType() {
        QCOMPARE(tensor_text(tensor_of<float>(ScalarType::Float, {2, 2}, {1, -2.5, NAN, 1e-6F})),
                 "[[   1.0000,   -2.5000],\n [      nan, 1.000e-06]]\n[ CPUFloatType{2,2} ]");
        QCOMPARE(tensor_text(counting({1000})),
                 "[  0,   1,   2, ..., 997, 998, 999]\n[ CPUIntType{1000} ]");
        QCOMPARE(tensor_text(counting({0, 3})), "[]\n[ CPUIntType{0,3} ]");
    }

    void aPreviewIsOneLine() {
        QCOMPARE(tensor_preview(counting({})), "0  [ CPUIntType{} ]");
        QCOMPARE(tensor_preview(counting({2, 1, 2})),
                 "[[[0, 1]], [[2, 3]]]  [ CPUIntType{2,1,2} ]");
        QCOMPARE(tensor_preview(counting({4, 3})), "[[0, 1, 2], [3, ...]]  [ CPUIntType{4,3} ]");
    }

    void largeIntegersAreExact() {
        const Tensor tensor = tensor_of<std::int64_t>(ScalarType::Long, {1}, {9007199254740993});
        QCOMPARE(exact_text(element_at(tensor, {0}), tensor.dtype()), "9007199254740993");
    }
};

QTEST_APPLESS_MAIN(TensorTest)
#include "tensor_test.moc"
