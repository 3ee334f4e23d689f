// traceglass-layout: answers each line of `layers_text` with a line of the cells' middles, from
// dot. It is a program of its own because Graphviz cannot be cancelled, is not thread-safe and may
// exit.

#include <cmath>
#include <iostream>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include <fmt/core.h>
#include <gvc.h>

#include "core/layout/cgraph.h"
#include "core/layout/layers.h"

namespace traceglass {
namespace {

std::string inches(int points) {
    return fmt::format("{}", points / 72.0);
}

std::string port_name(int offset) {
    return fmt::format("p{}", offset);
}

/// A table is dot's only way to put ports at chosen places along a node.
void add_ports(Agraph_t* graph, Agnode_t* node, int width, const std::set<int>& offsets) {
    std::string table = R"(<TABLE BORDER="0" CELLSPACING="0" CELLPADDING="0"><TR>)";
    int done = -width / 2;
    const auto add_column = [&](int right, const std::string& port) {
        if (right > done) {
            table += fmt::format(R"(<TD WIDTH="{}" HEIGHT="36" FIXEDSIZE="TRUE" PORT="{}"></TD>)",
                                 right - done, port);
            done = right;
        }
    };
    for (const int offset : offsets) {
        add_column(offset - 1, "gap");
        add_column(offset + 1, port_name(offset));
    }
    add_column(width / 2, "gap");
    table += "</TR></TABLE>";

    std::string name = "label";
    char* html = agstrdup_html(graph, table.data());
    agset(node, name.data(), html);
    agstrfree(graph, html);
}

std::vector<Agnode_t*> add_cells(Agraph_t* graph, const Layers& layers) {
    std::vector<Agnode_t*> nodes;
    for (const Layers::Cell& cell : layers.cells) {
        Agnode_t* node = nodes.emplace_back(add_node(graph, std::to_string(nodes.size())));
        set_attribute(node, "shape", "box");
        set_attribute(node, "label", "");
        set_attribute(node, "margin", "0");
        // Dot gives a node at least a point, so all get two more, which the gap leaves out.
        set_attribute(node, "width", inches(cell.width + 2));
    }
    // A chain of extra nodes, one in each layer, holds parts that have no tie in their layers.
    Agnode_t* above = nullptr;
    int layer = 0;
    for (const std::vector<int>& row : layers.rows()) {
        const std::string name = fmt::format("layer{}", layer++);
        Agraph_t* rank = add_subgraph(graph, name);
        set_attribute(rank, "rank", "same");
        for (const int cell : row) {
            agsubnode(rank, nodes[cell], 1);
        }
        Agnode_t* link = add_node(rank, name);
        if (above != nullptr) {
            add_edge(graph, above, link);
        }
        above = link;
    }
    return nodes;
}

void add_ties(Agraph_t* graph, const Layers& layers, const std::vector<Agnode_t*>& nodes) {
    std::vector<std::set<int>> ports(nodes.size());
    for (const Layers::Tie& tie : layers.ties) {
        Agedge_t* edge = add_edge(graph, nodes[tie.from], nodes[tie.to]);
        set_attribute(edge, "weight", std::to_string(tie.weight));
        if (tie.from_offset != 0) {
            ports[tie.from].insert(tie.from_offset);
            set_attribute(edge, "tailport", port_name(tie.from_offset) + ":s");
        }
        if (tie.to_offset != 0) {
            ports[tie.to].insert(tie.to_offset);
            set_attribute(edge, "headport", port_name(tie.to_offset) + ":n");
        }
    }
    for (std::size_t cell = 0; cell < nodes.size(); ++cell) {
        if (!ports[cell].empty()) {
            add_ports(graph, nodes[cell], layers.cells[cell].width + 2, ports[cell]);
        }
    }
}

bool answer(GVC_t* context, const Layers& layers) {
    const Cgraph graph = open_cgraph("layers");
    set_attribute(graph.get(), "nodesep", inches(Layers::kCellGap - 2));
    set_attribute(graph.get(), "splines", "none");
    set_attribute(graph.get(), "nslimit", "8");
    const std::vector<Agnode_t*> nodes = add_cells(graph.get(), layers);
    add_ties(graph.get(), layers, nodes);
    if (gvLayout(context, graph.get(), "dot") != 0) {
        return false;
    }
    for (Agnode_t* node : nodes) {
        std::cout << std::lround(ND_coord(node).x) << ' ';
    }
    std::cout << '\n' << std::flush;
    gvFreeLayout(context, graph.get());
    return true;
}

}  // namespace
}  // namespace traceglass

int main() {
    const std::unique_ptr<GVC_t, decltype(&gvFreeContext)> context(gvContext(), &gvFreeContext);
    while (const auto layers = traceglass::read_layers(std::cin)) {
        if (!traceglass::answer(context.get(), *layers)) {
            return 2;
        }
    }
    if (!std::cin.eof()) {
        std::cerr << "traceglass-layout: the input is no layout request; "
                     "this program is for traceglass-gui to run\n";
        return 2;
    }
    return 0;
}
