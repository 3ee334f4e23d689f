#include <QTemporaryDir>
#include <QTest>
#include <algorithm>
#include <fstream>
#include <random>

#include <fmt/core.h>

#include "core/layout/arrange.h"
#include "tests/core/layout/sketch.h"

using namespace traceglass;
using namespace std::chrono_literals;

namespace {

constexpr double kLetterWidth = 6.5;
constexpr double kSlack = 0.01;

double text_width(std::string_view text, TextStyle) {
    return kLetterWidth * static_cast<double>(text.size());
}

Graph arranged(const Sketch& sketch, Placer& placer, unsigned seed = 0) {
    const Outline outline(sketch.trace, sketch.analysis);
    Openness open(outline.groups().size(), true);
    std::mt19937 random(seed);
    for (GroupId group(0); open.contains(group); ++group.index) {
        open[group] = seed % 3 == 0 || random() % 3 != 0;
    }
    Graph graph = fold(outline, open);
    arrange(graph, text_width, placer);
    return graph;
}

bool overlap(const Rect& a, const Rect& b) {
    return a.x < b.right() - kSlack && b.x < a.right() - kSlack && a.y < b.bottom() - kSlack &&
           b.y < a.bottom() - kSlack;
}

bool holds(const Rect& outer, const Rect& inner) {
    return outer.x <= inner.x && inner.right() <= outer.right() && outer.y <= inner.y &&
           inner.bottom() <= outer.bottom();
}

bool is_around(const Graph& graph, NodeId outer, NodeId inner) {
    do {
        inner = graph.nodes[inner].parent;
    } while (inner && inner != outer);
    return inner == outer;
}

/// A curve lies within the rectangle that its ends span.
bool may_cross(const Route& route, const Rect& box) {
    for (std::size_t i = 1; i < route.size(); ++i) {
        const auto [left, right] = std::minmax(route[i - 1].x, route[i].x);
        if (overlap({left, route[i - 1].y, right - left, route[i].y - route[i - 1].y}, box)) {
            return true;
        }
    }
    return false;
}

std::string box_fault(const Graph& graph) {
    for (NodeId a(0); graph.nodes.contains(a); ++a.index) {
        const Node& node = graph.nodes[a];
        if (!holds(node.parent ? graph.nodes[node.parent].box : graph.bounds, node.box)) {
            return fmt::format("node {} sticks out", a.index);
        }
        for (NodeId b(0); b < a; ++b.index) {
            if (overlap(node.box, graph.nodes[b].box) && !is_around(graph, b, a)) {
                return fmt::format("nodes {} and {} overlap", a.index, b.index);
            }
        }
    }
    return {};
}

std::string edge_fault(const Graph& graph, NodeId from, const Wire::Edge& edge) {
    const Rect& start = graph.nodes[from].box;
    const Rect& end = graph.nodes[edge.to].box;
    const Route& route = edge.route;
    if (!holds({start.x, start.bottom(), start.width, 0}, {route.front().x, route.front().y}) ||
        !holds({end.x, end.y, end.width, 0}, {route.back().x, route.back().y})) {
        return "does not join its ends";
    }
    if (std::ranges::adjacent_find(route, std::greater_equal(), &Point::y) != route.end()) {
        return "does not run downwards";
    }
    for (NodeId id(0); graph.nodes.contains(id); ++id.index) {
        Rect box = graph.nodes[id].box;
        if (is_around(graph, id, from) || is_around(graph, id, edge.to)) {
            box.width = box::kPadding + box::kIcon + text_width(graph.nodes[id].caption.title, {});
            box.height = box::kTitleHeight - 10;
        }
        if (may_cross(route, box)) {
            return fmt::format("crosses node {} or its title", id.index);
        }
    }
    const bool on_label = std::ranges::any_of(graph.wires, [&](const Wire& wire) {
        return !wire.label.empty() && may_cross(route, wire.label_box);
    });
    return on_label ? "crosses a label" : "";
}

/// The first thing that is wrong with the geometry; empty if nothing is.
std::string fault(const Graph& graph) {
    for (const Wire& wire : graph.wires) {
        for (const Wire::Edge& edge : wire.edges) {
            if (const std::string found = edge_fault(graph, wire.from, edge); !found.empty()) {
                return fmt::format("the edge from {} to {} {}", wire.from.index, edge.to.index,
                                   found);
            }
        }
        for (NodeId id(0); graph.nodes.contains(id) && !wire.label.empty(); ++id.index) {
            if (overlap(wire.label_box, graph.nodes[id].box) && !is_around(graph, id, wire.from)) {
                return fmt::format("a label lies on node {}", id.index);
            }
        }
    }
    return box_fault(graph);
}

Sketch blocks(int count) {
    Sketch sketch;
    ValueId x = sketch.input("x");
    for (int i = 0; i < count; ++i) {
        x = sketch.block(fmt::format("h.{}", i), x);
    }
    sketch.output("out", x);
    return sketch;
}

}  // namespace

class ArrangingTest : public QObject {
    Q_OBJECT

    /// A layout program that runs `commands`.
    std::filesystem::path script(const std::string& commands) const {
        const std::filesystem::path path = folder_.filePath("layout").toStdString();
        std::ofstream(path) << "#!/bin/sh\n" << commands << '\n';
        permissions(path, std::filesystem::perms::owner_all);
        return path;
    }

    qsizetype lines_in(const QString& name) const {
        QFile file(folder_.filePath(name));
        return file.open(QIODevice::ReadOnly) ? file.readAll().count('\n') : 0;
    }

    QTemporaryDir folder_;

private slots:
    void nothing_overlaps_and_every_edge_joins_its_ends_data() {
        QTest::addColumn<bool>("graphviz");
        QTest::newRow("graphviz") << true;
        QTest::newRow("plain") << false;
    }

    void nothing_overlaps_and_every_edge_joins_its_ends() {
        QFETCH(const bool, graphviz);
        Placer placer(graphviz ? layout_program() : layout_program() += "-missing", 60s);
        for (unsigned seed = 0; seed < 120; ++seed) {
            const Graph graph = arranged(random_sketch(seed), placer, seed);
            const std::string found = fault(graph);
            QVERIFY2(found.empty(), fmt::format("seed {}: {}", seed, found).c_str());
            QCOMPARE(graph.trouble.empty(), graphviz);
        }
    }

    void a_chain_is_straight_through_the_borders_of_scopes() {
        Sketch sketch;
        sketch.enter("a_scope_with_a_long_name");
        const ValueId x = sketch.step("neg", {sketch.step("abs", {sketch.input("x")})});
        sketch.leave();
        sketch.output("out", x);
        Placer placer(layout_program(), 60s);
        const Graph graph = arranged(sketch, placer);
        QCOMPARE(graph.wires.size(), 3U);
        for (const Wire& wire : graph.wires) {
            QCOMPARE(wire.edges.front().route.size(), 2U);
            QCOMPARE(graph.nodes[wire.edges.front().to].box.middle(),
                     graph.nodes[wire.from].box.middle());
        }
    }

    void like_blocks_are_sent_to_graphviz_once() {
        const std::string log = folder_.filePath("requests").toStdString();
        Placer placer(
            script(fmt::format("while read -r line; do echo $line | tee -a '{}' | '{}'; done", log,
                               layout_program().string())),
            60s);
        QCOMPARE(arranged(blocks(20), placer).trouble, "");
        // The block, the run of blocks and the top level.
        QCOMPARE(lines_in("requests"), 3);
    }

    void a_failing_program_gives_way_to_the_plain_layout_data() {
        QTest::addColumn<QString>("commands");
        QTest::addColumn<int>("patience");
        QTest::addColumn<QString>("trouble");
        QTest::newRow("exits") << "exit 1" << 60'000 << "layout ended without an answer";
        QTest::newRow("dies") << "read -r line; kill -KILL $$" << 60'000
                              << "layout ended without an answer";
        QTest::newRow("overruns") << "exec sleep 1000" << 50 << "layout took too long";
        QTest::newRow("babbles") << "read -r line; echo 1 two" << 60'000
                                 << "layout gave an answer that cannot be read";
    }

    void a_failing_program_gives_way_to_the_plain_layout() {
        QFETCH(const QString, commands);
        QFETCH(const int, patience);
        Placer placer(script(commands.toStdString()), std::chrono::milliseconds(patience));
        const Graph graph = arranged(blocks(4), placer);
        QCOMPARE(fault(graph), "");
        QTEST(QString::fromStdString(graph.trouble), "trouble");
    }

    void a_program_that_keeps_failing_is_given_up() {
        Placer placer(script("echo >> '" + folder_.filePath("starts").toStdString() + "'"), 60s);
        for (unsigned seed = 0; seed < 5; ++seed) {
            arranged(random_sketch(seed), placer);
        }
        QCOMPARE(lines_in("starts"), 2);
    }

    void a_stop_request_does_not_wait_for_the_deadline() {
        Placer placer(script("exec sleep 1000"), 1000s);
        std::stop_source stop;
        stop.request_stop();
        QCOMPARE(placer.place({.cells = {{0, 40}, {0, 40}}}, stop.get_token()).placement.size(),
                 2U);
    }
};

QTEST_APPLESS_MAIN(ArrangingTest)
#include "arranging_test.moc"
