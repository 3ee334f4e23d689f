#include <QTest>
#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "core/layout/dot_file.h"
#include "tests/core/layout/sketch.h"

using namespace traceglass;

namespace {

Graph folded(const Sketch& sketch, bool all_open) {
    const Outline outline(sketch.trace, sketch.analysis);
    return fold(outline, Openness(outline.groups().size(), all_open));
}

Graph first_picture(const Sketch& sketch) {
    const Outline outline(sketch.trace, sketch.analysis);
    return fold(outline, first_openness(outline));
}

QStringList titles(const Graph& graph, std::optional<NodeKind> kind = {}) {
    QStringList titles;
    for (const Node& node : graph.nodes) {
        if (!kind || node.kind == kind) {
            titles << QString::fromStdString(node.caption.title);
        }
    }
    return titles;
}

const Node& node_titled(const Graph& graph, const QString& title) {
    const qsizetype index = titles(graph).indexOf(title);
    if (index < 0) {
        throw std::out_of_range("no node is titled " + title.toStdString());
    }
    return graph.nodes[NodeId(index)];
}

/// Each as `from > to: label`, sorted.
QStringList edges(const Graph& graph) {
    QStringList edges;
    for (const Wire& wire : graph.wires) {
        for (const Wire::Edge& edge : wire.edges) {
            edges << QString::fromStdString(
                fmt::format("{} > {}: {}", graph.nodes[wire.from].caption.title,
                            graph.nodes[edge.to].caption.title, wire.label));
        }
    }
    edges.sort();
    return edges;
}

}  // namespace

class FoldingTest : public QObject {
    Q_OBJECT

private slots:
    void like_blocks_fold_into_one_node_with_a_count() {
        Sketch sketch;
        ValueId x = sketch.input("x");
        for (int i = 0; i < 6; ++i) {
            x = sketch.block(fmt::format("h.{}", i), x);
        }
        sketch.output("out", x);
        const Graph graph = folded(sketch, false);
        QCOMPARE(edges(graph), QStringList({"h.0 … h.5 ×6 > out: 2×8", "x > h.0 … h.5 ×6: 2×8"}));
        QCOMPARE(node_titled(graph, "h.0 … h.5 ×6").caption.subtitle, "Block · 18 steps");
    }

    void blocks_with_different_names_do_not_fold() {
        Sketch sketch;
        const ValueId x = sketch.input("x");
        for (const char* name : {"query", "key", "value"}) {
            sketch.block(name, x);
        }
        QCOMPARE(titles(folded(sketch, false)), QStringList({"x", "query", "key", "value"}));
    }

    void a_fold_never_hides_a_finding() {
        Sketch sketch;
        ValueId x = sketch.input("x");
        for (int i = 0; i < 8; ++i) {
            x = sketch.block(fmt::format("h.{}", i), x);
        }
        sketch.analysis.findings.push_back(
            {.severity = Severity::Warning, .step = StepId(10), .repeats = {StepId(22)}});
        const Graph graph = folded(sketch, false);
        QCOMPARE(titles(graph), QStringList({"x", "h.0 … h.2 ×3", "h.3", "h.4 … h.6 ×3", "h.7"}));
        QCOMPARE(node_titled(graph, "h.3").caption.note, "warning: relu");
    }

    void a_parameter_sits_in_its_user_also_through_a_view() {
        Sketch sketch;
        const ValueId x = sketch.input("x");
        const ValueId weight = sketch.parameter("fc.weight", {4, 8});
        const ValueId bias = sketch.parameter("fc.bias", {4});
        sketch.enter("empty");
        sketch.leave();
        sketch.enter("fc");
        sketch.step("addmm", {bias, x, sketch.step("t", {weight}, Access::View)});
        sketch.leave();
        const Graph graph = folded(sketch, true);
        QCOMPARE(titles(graph), QStringList({"x", "addmm"}));
        QCOMPARE(node_titled(graph, "addmm").caption.subtitle, "weight 4×8 · bias");
        QCOMPARE(node_titled(graph, "addmm").caption.tag, "fc");
        QCOMPARE(graph.step_nodes[StepId(0)], graph.step_nodes[StepId(1)]);
    }

    void a_view_that_changes_nothing_is_drawn_as_what_it_views() {
        Sketch sketch;
        const ValueId x =
            sketch.step("neg", {sketch.step("alias", {sketch.input("x")}, Access::View)});
        sketch.step("add", {x, sketch.step("alias", {x}, Access::View)});
        const Graph graph = folded(sketch, true);
        QCOMPARE(edges(graph), QStringList({"neg > add: 2×8", "x > neg: 2×8"}));
        QCOMPARE(graph.nodes[graph.step_nodes[StepId(2)]].caption.title, "neg");
    }

    void what_little_precedes_the_blocks_is_one_box() {
        Sketch sketch;
        const ValueId ids = sketch.input("ids");
        sketch.enter("wte");
        const ValueId tokens = sketch.step("embedding", {ids});
        sketch.leave();
        ValueId x = sketch.step("add", {tokens, sketch.step("sin", {sketch.step("arange")})});
        for (int i = 0; i < 3; ++i) {
            x = sketch.block(fmt::format("h.{}", i), x);
        }
        const Graph graph = folded(sketch, false);
        QCOMPARE(titles(graph), QStringList({"ids", "wte", "h.0 … h.2 ×3"}));
        QCOMPARE(node_titled(graph, "wte").caption.subtitle, "steps 0–3");
    }

    void a_mask_with_many_users_becomes_stubs() {
        Sketch sketch;
        ValueId x = sketch.input("x");
        const ValueId mask = sketch.step("tril");
        for (int i = 0; i < 10; ++i) {
            x = sketch.block(fmt::format("h.{}", i), x, {mask});
        }
        QCOMPARE(titles(folded(sketch, false), NodeKind::Arrival).size(), 0);
        const Graph graph = folded(sketch, true);
        QCOMPARE(edges(graph).count("tril > mul: 2×8"), 1);
        QCOMPARE(edges(graph).count("tril %1 > mul: "), 9);
        QCOMPARE(titles(graph, NodeKind::Departure), QStringList{"tril %1"});
    }

    void cache_outputs_share_a_pill_but_a_dead_one_has_its_own() {
        Sketch sketch;
        ValueId x = sketch.input("x");
        std::vector<ValueId> keys(12);
        for (int i = 0; i < 12; ++i) {
            keys[i] = x = sketch.block(fmt::format("h.{}", i), x);
        }
        keys[7] = sketch.step("zeros");
        sketch.output("out.logits", x);
        for (int i = 0; i < 12; ++i) {
            sketch.output(fmt::format("out.cache[{}].keys", i), keys[i]);
        }
        const Graph graph = folded(sketch, false);
        QCOMPARE(titles(graph, NodeKind::Output),
                 QStringList({"out.logits", "out.cache", "out.cache[7].keys"}));
        QCOMPARE(node_titled(graph, "out.cache").caption.tag, "×11");
        QVERIFY(node_titled(graph, "out.cache[7].keys").caption.dead);
        QCOMPARE(node_titled(graph, "out.cache[7].keys").caption.tag, "· constant");
    }

    void a_long_dict_of_outputs_shares_a_pill() {
        Sketch sketch;
        ValueId x = sketch.input("x");
        for (int i = 0; i < 10; ++i) {
            x = sketch.block(fmt::format("h.{}", i), x);
            sketch.output(fmt::format("out['h.{}']", i), x);
        }
        QCOMPARE(titles(folded(sketch, false), NodeKind::Output), QStringList{"out"});
        QCOMPARE(titles(folded(sketch, true), NodeKind::Output).at(3), "out['h.3']");
    }

    void a_tensor_passed_twice_is_one_pill() {
        Sketch sketch;
        const ValueId x = sketch.input("query");
        sketch.trace.bindings.push_back({Role::Input, "key", x, StepId(0)});
        sketch.step("mm", {x, x});
        QCOMPARE(edges(folded(sketch, true)), QStringList{"query = key > mm: 2×8"});
    }

    void an_escape_leads_to_where_its_data_came_back() {
        for (const bool certain : {true, false}) {
            Sketch sketch;
            const StepId escape = sketch.escape(sketch.input("x"));
            const ValueId back = sketch.step("ones");
            sketch.output("out", sketch.step("mul", {back}),
                          Cause{.step = escape, .entry = StepId(1), .certain = certain});
            const Graph graph = folded(sketch, true);
            QVERIFY(edges(graph).contains(certain ? "numpy() > ones: outside the trace"
                                                  : "numpy() > ones: outside the trace, probably"));
            QCOMPARE(node_titled(graph, "numpy()").caption.mark, Mark::Escape);
            QCOMPARE(node_titled(graph, "mul").caption.tag, "dead");
        }
    }

    void a_long_flat_run_is_cut_into_short_segments() {
        Sketch sketch;
        ValueId x = sketch.input("x");
        for (int i = 0; i < 20'000; ++i) {
            x = sketch.step("tanh", {x});
        }
        const Outline outline(sketch.trace, sketch.analysis);
        for (const Group& group : outline.groups()) {
            QVERIFY(group.members.size() <= 100);
        }
        QCOMPARE(titles(folded(sketch, true), NodeKind::Step).size(), 20'000);
        QVERIFY(first_picture(sketch).nodes.size() <= 100);
    }

    void the_first_picture_opens_the_way_to_a_failure() {
        Sketch sketch;
        ValueId x = sketch.input("x");
        sketch.enter("model");
        for (int i = 0; i < 4; ++i) {
            x = sketch.block(fmt::format("h.{}", i), x);
        }
        sketch.leave();
        sketch.trace.run.failure = StepId(11);
        sketch.analysis.findings.push_back({.step = StepId(11)});
        sketch.analysis.verdict.severity = Severity::Error;
        const Graph graph = first_picture(sketch);
        QCOMPARE(titles(graph),
                 QStringList({"x", "model", "h.0 … h.2 ×3", "h.3", "mul", "relu", "add"}));
        QCOMPARE(node_titled(graph, "add").caption.mark, Mark::Failed);
    }

    void every_operand_and_output_is_shown_whatever_is_open() {
        for (unsigned seed = 0; seed < 200; ++seed) {
            const Sketch sketch = random_sketch(seed);
            const Trace& trace = sketch.trace;
            const Graph graph = folded(sketch, seed % 2 == 0);
            std::set<std::pair<ValueId, NodeId>> arriving;
            for (const Wire& wire : graph.wires) {
                for (const Wire::Edge& edge : wire.edges) {
                    for (const ValueId value : wire.values) {
                        arriving.emplace(value, edge.to);
                    }
                }
            }
            for (StepId step(0); trace.steps.contains(step); ++step.index) {
                for (const ValueId operand : trace.operands(step)) {
                    const StepId producer = trace.producer(operand);
                    const NodeId user = graph.step_nodes[step];
                    const bool inside = producer && graph.step_nodes[producer] == user;
                    const bool held =
                        trace.values[operand].version == trace.values[ValueId(1)].version;
                    QVERIFY2(inside || held || arriving.contains({operand, user}),
                             qPrintable(QString::number(seed)));
                }
            }
            std::size_t outputs = 0;
            for (const Node& node : graph.nodes) {
                outputs += node.kind == NodeKind::Output ? node.bindings.size() : 0;
            }
            QCOMPARE(outputs, sketch.analysis.outputs.size());
        }
    }

    void names_stay_text_in_dot() {
        Sketch sketch;
        sketch.step("neg", {sketch.input("a\"];\\N&lt;\n")});
        const QString dot = QString::fromStdString(dot_text(folded(sketch, true)));
        QVERIFY2(dot.contains("label=\"a\\\"];\\\\N&amp;lt; \""), qPrintable(dot));
    }
};

QTEST_APPLESS_MAIN(FoldingTest)
#include "folding_test.moc"
