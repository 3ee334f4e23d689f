// What holds for every definition in the table.
#include <QFile>
#include <QTest>
#include <algorithm>
#include <cmath>
#include <random>

#include "core/tensor/error.h"
#include "tests/core/kernels/calls.h"

using namespace traceglass;
using namespace traceglass::test;

namespace {

std::mt19937 generator(1);

std::int64_t below(std::int64_t bound) {
    return static_cast<std::int64_t>(generator()) % bound;
}

Dims random_dims(std::int64_t least) {
    Dims dims(below(5));
    std::ranges::generate(dims, [=] { return below(8) == 0 ? least : 1 + below(3); });
    return dims;
}

ScalarType random_dtype() {
    return below(2) == 0 ? ScalarType::Float : static_cast<ScalarType>(below(10));
}

Tensor random_tensor(const Dims& sizes, ScalarType dtype) {
    Numbers values(Window::contiguous(dtype, sizes).numel());
    std::ranges::generate(values, [] { return below(5) - 1; });
    return run("transpose",
               {{"self", tensor(sizes, values, dtype)}, {"dim0", 0}, {"dim1", -below(2)}});
}

// Arguments of any kind, whatever the parameter is for.
std::vector<Named> random_arguments(const QString& parameters) {
    const Dims usual_sizes = random_dims(0);
    const ScalarType usual_dtype = random_dtype();
    const auto operand = [&] {
        return random_tensor(below(2) == 0 ? usual_sizes : random_dims(0),
                             below(4) == 0 ? random_dtype() : usual_dtype);
    };
    std::vector<Named> arguments;
    for (const QString& parameter : parameters.split(' ')) {
        const std::array<Literal, 6> literals{below(5) - 2, list(random_dims(-1)), 0.5,
                                              NAN,          random_dtype(),        Literal()};
        Named argument{parameter.section('=', 0, 0).toStdString(),
                       literals[below(literals.size())]};
        if (below(arguments.empty() ? 4 : 2) != 0) {
            argument.value = operand();
        } else if (below(8) == 0) {
            argument.value = std::vector{operand(), operand()};
        }
        if (!parameter.contains('=') || below(3) == 0) {
            arguments.push_back(argument);
        }
    }
    return arguments;
}

QString operator_list() {
    QString text;
    std::string family;
    for (const kernels::Listing& listing : kernels::list_operators()) {
        if (listing.family != family) {
            family = listing.family;
            text += QString("\n### %1\n\n| Operator | Parameters | Limits |\n|---|---|---|\n")
                        .arg(family.c_str());
        }
        text += QString("| `%1`%2 | `%3` | %4 |\n")
                    .arg(listing.name.c_str(), listing.partial ? " †" : "",
                         listing.parameters.c_str(), listing.limits.c_str());
    }
    return text;
}

}  // namespace

class OperatorTableTest : public QObject {
    Q_OBJECT

private slots:
    void anyArgumentsGiveTheInferredResultOrAnErrorThatNamesTheOperator() {
        int results = 0;
        for (const kernels::Listing& listing : kernels::list_operators()) {
            for (int round = 0; round < 200; ++round) {
                const Invocation invocation(listing.name,
                                            random_arguments(listing.parameters.c_str()));
                std::optional<std::vector<Window>> inferred;
                try {
                    inferred = invocation.infer();
                } catch (const Error& error) {
                    QVERIFY2(QString(error.what()).startsWith(invocation.call.op.c_str()),
                             error.what());
                    QVERIFY2(QString(error.what()).contains("not known yet") ||
                                 !invocation.error().empty(),
                             error.what());
                }
                if (inferred && invocation.error().empty()) {
                    QVERIFY2(std::ranges::equal(*inferred, invocation.run().tensors, {}, {},
                                                &Tensor::window),
                             listing.name.c_str());
                    ++results;
                }
            }
        }
        QVERIFY(results > 10'000);
    }

    void theDocumentationListsTheTable() {
        QFile page(OPERATORS_PAGE);
        QVERIFY(page.open(QIODevice::ReadOnly));
        const QString text = page.readAll();
        const QString marker = "<!-- The rest of this page is generated. -->\n";
        const QString expected = text.section(marker, 0, 0) + marker + operator_list();
        if (qEnvironmentVariableIsSet("TRACEGLASS_UPDATE_DOCS")) {
            page.close();
            QVERIFY(page.open(QIODevice::WriteOnly) && page.write(expected.toUtf8()) > 0);
        }
        QVERIFY2(text == expected,
                 "docs/operators.md is out of date. Run this test with TRACEGLASS_UPDATE_DOCS=1 to "
                 "rewrite it.");
    }
};

QTEST_APPLESS_MAIN(OperatorTableTest)
#include "operator_table_test.moc"
