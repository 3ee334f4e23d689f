// The out-of-place form of recorded programs: its steps, its contents, and what it computes.
#include "core/rewrite/out_of_place.h"

#include "core/trace/names.h"
#include "tests/core/engine/engine_checks.h"
#include "tests/core/engine/random_program.h"

using namespace traceglass;
using namespace traceglass::test;

class OutOfPlaceTest : public QObject {
    Q_OBJECT

    Folder folder_;
    std::unique_ptr<TraceFile> form_;
    std::vector<StepId> still_in_place_;

    // Records `function(x)` and opens its out-of-place form.
    template <typename Function>
    const Trace& form_of(const Tensor& x, const Function& function) {
        form_.reset();
        const auto file = folder_.record(
            [&](Recording& recording) { recording.outputs(function(recording.input(x, "x"))); });
        still_in_place_ = save_out_of_place(*file, folder_.path("form.tgtrace"));
        form_ = std::make_unique<TraceFile>(folder_.path("form.tgtrace"));
        return form_->trace();
    }

    std::vector<Tensor> stored_outputs() const {
        std::vector<Tensor> outputs;
        for (const Binding& binding : form_->trace().bindings) {
            if (binding.role == Role::Output) {
                outputs.push_back(form_->require(binding.value, binding.name));
            }
        }
        return outputs;
    }

    std::vector<Tensor> run_form(const Tensor& x) const {
        return ExplicitTrace::open(form_->path())(x);
    }

private slots:
    void aFactoryGetsTheOptionsOfItsDestinationWhichGoes() {
        const Trace& trace = form_of(ones({1}), [](const Tensor&) {
            return zeros({2, 3}, {.out = empty({0}, ScalarType::Double)});
        });
        QCOMPARE(operators_of(trace), Names{"zeros"});
        QCOMPARE(settings_text(trace.call(StepId(0))),
                 "size=[2, 3], dtype=Double, device=CPU, layout=Strided");
        QCOMPARE(type_name(run_form(ones({1}))[0].window()), "CPUDoubleType{2,3}");
    }

    void anotherOperatorGetsNoOptions() {
        const Trace& trace = form_of(
            tensor({1.f, 2.f}), [](const Tensor& x) { return add(x, x, {.out = empty({9})}); });
        QCOMPARE(operators_of(trace), Names{"add.Tensor"});
        QCOMPARE(trace.call(StepId(0)).arguments.size(), 2);
        QCOMPARE(to_vector(stored_outputs()[0]), (Doubles{2, 4}));
    }

    void inPlaceOperatorsBecomeFunctionalOnes() {
        const Trace& trace = form_of(tensor({1.f, 2.f}), [](const Tensor& x) {
            const Tensor a = add_(x, 1);
            const Tensor b = zero_(-x);
            return std::vector{a, b, fill_(-x, 7)};
        });
        QCOMPARE(operators_of(trace),
                 (Names{"add.Tensor", "neg", "zeros_like", "neg", "full_like"}));
        QCOMPARE(contents_of(run_form(tensor({5.f, 6.f}))),
                 (std::vector<Doubles>{{6, 7}, {0, 0}, {7, 7}}));
    }

    void aWriteThroughAViewReachesItsBase() {
        const Trace& trace = form_of(ones({1}), [](const Tensor&) {
            Tensor y = ones({2, 3});
            add_(select(y, 0, 0), 1);
            return y;
        });
        QCOMPARE(operators_of(trace),
                 (Names{"ones", "select.int", "add.Tensor", "select_scatter"}));
        QCOMPARE(to_vector(stored_outputs()[0]), (Doubles{2, 2, 2, 1, 1, 1}));
        QCOMPARE(to_vector(run_form(ones({1}))[0]), (Doubles{2, 2, 2, 1, 1, 1}));
    }

    void aResultOfAnotherDtypeIsCast() {
        const Trace& trace =
            form_of(tensor({1.f, 5.f}), [](const Tensor& x) { return gt_(x + 0, 2); });
        QCOMPARE(operators_of(trace), (Names{"add.Tensor", "gt.Scalar", "_to_copy"}));
        QCOMPARE(run_form(tensor({3.f, 0.f}))[0].dtype(), ScalarType::Float);
    }

    void anInputThatIsPartOfItsStorageCanBeWritten() {
        const Trace& trace = form_of(slice(arange(10), 0, 4, 8), [](const Tensor& x) {
            const Tensor tail = slice(x, 0, 2);
            zero_(select(x, 0, 3));
            return std::vector{x, tail};
        });
        QVERIFY(still_in_place_.empty());
        QCOMPARE(contents_of(stored_outputs()), (std::vector<Doubles>{{4, 5, 6, 0}, {6, 0}}));
        QCOMPARE(to_vector(*form_->read(resolve_ref(trace, "x"))), (Doubles{4, 5, 6, 7}));
    }

    void manySmallWritesDoNotEachStoreTheirBase() {
        const Trace& trace = form_of(ones({64}), [](const Tensor& x) {
            Tensor cache = ones({500, 64});
            for (int row = 0; row < 500; ++row) {
                add_(select(cache, 0, row), x * row);
            }
            return cache;
        });
        QCOMPARE(item(sum(stored_outputs()[0])), 64 * (500 * 501 / 2));
        QCOMPARE(to_vector(*form_->read(trace.operands(StepId(trace.steps.size() - 2))[0])),
                 Doubles(64, 1));
        QVERIFY(std::filesystem::file_size(form_->path()) < 500 * 500 * 64 * sizeof(float) / 10);
    }

    void aWriteThatNoViewExpressesStaysAndIsListed() {
        const Tensor numbers = arange(4);
        const Tensor overlapping = slice(numbers, 0, 1);
        const Trace& trace = form_of(slice(numbers, 0, 0, 3), [&](const Tensor& x) {
            mul_(x, 10);
            return overlapping + 0;
        });
        QCOMPARE(operators_of(trace), (Names{"mul_.Tensor", "add.Tensor"}));
        QCOMPARE(still_in_place_, std::vector{StepId(0)});
        QCOMPARE(to_vector(*form_->read(trace.operands(StepId(1))[0])), (Doubles{10, 20, 3}));
    }

    void scopesSourceAndFindingsCarryOver() {
        const Trace& trace = form_of(ones({2}), [](const Tensor& x) {
            const Tensor unused = empty({2});
            const NamedScope scope("wipe");
            zeros({2}, {.out = unused});
            return std::pair(unused, x + 1);
        });
        const Analysis analysis = analyze(*form_);
        QCOMPARE(analysis.findings.size(), 1);
        const StepId step = analysis.findings[0].step;
        QCOMPARE(trace.scopes[trace.steps[step].scope].name, "wipe");
        VERIFY_CONTAINS(form_->source_line(trace.line_of(step)).c_str(), "zeros({2}, {.out");
    }

    void aFailedRunKeepsItsFailingStep() {
        error_of([&] {
            folder_.record([](Recording&) { add_(ones({2}, {.out = empty({0})}), ones({3})); });
        });
        const Trace trace = out_of_place(TraceFile(folder_.path()).trace()).trace;
        QCOMPARE(trace.run.failure, StepId(2));
        QCOMPARE(trace.call(trace.run.failure).op, "aten::add_");
    }

    void theOriginalIsNeverReplaced() {
        const auto file = folder_.record([](Recording&) { ones({1}); });
        VERIFY_CONTAINS(error_of([&] { save_out_of_place(*file, file->path()); }), "another name");
    }

    void anyProgramComputesTheSameWithoutWrites() {
        for (unsigned seed = 0; seed < 100; ++seed) {
            const Trace& trace =
                form_of(matrix_from(1), [&](const Tensor& x) { return random_program(seed, x); });
            QCOMPARE(trace.versions.size(), trace.storage_count);
            QCOMPARE(contents_of(stored_outputs()),
                     contents_of(random_program(seed, matrix_from(1))));
            QCOMPARE(contents_of(run_form(matrix_from(-9))),
                     contents_of(random_program(seed, matrix_from(-9))));
        }
    }
};

QTEST_GUILESS_MAIN(OutOfPlaceTest)
#include "out_of_place_test.moc"
