// Each kind of finding, in programs for the C++ engine, with its line.
#include <limits>
#include <source_location>

#include "tests/core/engine/engine_checks.h"

using namespace traceglass;
using namespace traceglass::test;

class EngineFindingsTest : public QObject {
    Q_OBJECT

    using Found = std::vector<std::pair<std::string, int>>;

    /// Expects a finding of `kind` on the caller's line.
    void blame(const char* kind, std::source_location where = std::source_location::current()) {
        expected_.emplace_back(kind, where.line());
    }

    /// Runs `program` on the input `[4, 0, -1]`, and compares its findings with those it blamed.
    void verify(const std::function<Tensor(const Tensor&, Recording&)>& program) {
        expected_.clear();
        const Tensor x = tensor({4.0F, 0.0F, -1.0F});
        const auto file = folder_.record([&](Recording& recording) {
            recording.outputs(program(recording.input(x, "x"), recording));
        });
        Found found;
        for (const Finding& finding : analyze(*file).findings) {
            const FrameId frame = file->trace().line_of(finding.step);
            if (finding.severity != Severity::Note) {
                found.emplace_back(kFindingKindNames[finding.kind],
                                   frame ? file->trace().frames[frame].line : 0);
            }
        }
        QVERIFY(!found.empty());
        QCOMPARE(found, expected_);
    }

    Folder folder_;
    Found expected_;

private slots:
    void aNumberThatEscapesAndComesBackMakesADeadOutput() {
        verify([&](const Tensor& x, Recording&) {
            const float total = (blame("escaped-value"), item<float>(sum(x)));
            Tensor dead = (blame("no-input-dependence"), full({2}, total));
            std::ranges::reverse(expected_);
            return dead;
        });
    }

    void aTestOfTheInputIsABranch() {
        verify([&](const Tensor& x, Recording&) {
            return (blame("data-dependent-branch"), is_nonzero(sum(x))) ? x + 1 : x - 1;
        });
    }

    void writesToAnInputAndToAParameterAreMutations() {
        const Tensor weight = ones({3});
        verify([&](const Tensor& x, Recording& recording) {
            recording.parameter(weight, "weight");
            blame("mutated-input"), add_(x, 1);
            blame("mutated-state"), add_(weight, x);
            return x * weight;
        });
    }

    void anInputThatReachesNothingIsUnused() {
        verify([&](const Tensor& x, Recording& recording) {
            recording.input(ones({3}), "mask");
            expected_.emplace_back("unused-input", 0);
            return x + 1;
        });
    }

    void unwrittenMemoryIsBlamedOnItsAllocation() {
        verify([&](const Tensor& x, Recording&) {
            const Tensor shifted = (blame("uninitialized-read"), empty({4}));
            copy_(slice(shifted, 0, 1, 4), x);
            return shifted * 2;
        });
    }

    void nanIsBlamedWhereItWasBorn() {
        verify([&](const Tensor& x, Recording&) {
            const Tensor roots = (blame("non-finite"), sqrt(x));
            return sum(roots + 1);
        });
    }

    void aRowThatIsMaskedWholeIsBlamedOnTheSoftmax() {
        verify([&](const Tensor& x, Recording&) {
            const Tensor masked = masked_fill(x, x < 9, -std::numeric_limits<double>::infinity());
            const Tensor weights = (blame("non-finite"), softmax(masked, 0));
            return weights * x;
        });
    }
};

QTEST_APPLESS_MAIN(EngineFindingsTest)
#include "engine_findings_test.moc"
