#include "core/layout/dot_file.h"

#include <cstdio>
#include <cstdlib>
#include <new>

#include <fmt/core.h>

#include "core/layout/cgraph.h"

namespace traceglass {
namespace {

/// cgraph quotes a string, but dot then reads backslashes and entities in a label.
std::string literally(std::string_view text) {
    std::string escaped;
    for (const char letter : text) {
        escaped += letter;
        escaped += letter == '\\' ? "\\" : letter == '&' ? "amp;" : "";
    }
    return escaped;
}

std::string label_of(const Node& node) {
    const Caption& caption = node.caption;
    std::string label = literally(caption.title);
    if (!caption.tag.empty()) {
        label += literally(node.is_pill() ? " " + caption.tag : " (" + caption.tag + ")");
    }
    for (const std::string* line : {&caption.subtitle, &caption.note}) {
        label += line->empty() ? "" : "\\n" + literally(*line);
    }
    return label;
}

void style_node(void* object, const Node& node) {
    const Caption& caption = node.caption;
    set_attribute(object, "label", label_of(node));
    set_attribute(object, "style", caption.dead ? "rounded,dashed" : "rounded");
    const bool error = caption.dead || caption.severity == Severity::Error;
    const bool warning = caption.mark == Mark::Escape || caption.severity == Severity::Warning;
    set_attribute(object, "color", error ? "red" : warning ? "darkorange" : "black");
    if (node.kind != NodeKind::Open) {
        set_attribute(object, "shape", node.is_pill() ? "oval" : node.is_stub() ? "plain" : "box");
    }
}

void style_edge(Agedge_t* edge, const Wire& wire) {
    set_attribute(edge, "label", literally(wire.label));
    if (wire.leaves_trace()) {
        set_attribute(edge, "style", "dotted");
        set_attribute(edge, "color", "darkorange");
    } else if (wire.kind != WireKind::Data) {
        set_attribute(edge, "style", "dashed");
        set_attribute(edge, "color", wire.kind == WireKind::Dead ? "red" : "gray");
    }
}

std::string text_of(Agraph_t* graph) {
    char* bytes = nullptr;
    std::size_t size = 0;
    std::FILE* stream = open_memstream(&bytes, &size);
    if (stream == nullptr) {
        throw std::bad_alloc();
    }
    agwrite(graph, stream);
    std::fclose(stream);
    const std::unique_ptr<char, decltype(&std::free)> owner(bytes, &std::free);
    return {bytes, size};
}

}  // namespace

std::string dot_text(const Graph& graph) {
    const Cgraph root = open_cgraph("trace");
    Table<NodeId, Agraph_t*> clusters(graph.nodes.size());
    Table<NodeId, Agnode_t*> nodes(graph.nodes.size());
    for (NodeId id(0); graph.nodes.contains(id); ++id.index) {
        const Node& node = graph.nodes[id];
        Agraph_t* around = node.parent ? clusters[node.parent] : root.get();
        if (node.kind == NodeKind::Open) {
            clusters[id] = add_subgraph(around, fmt::format("cluster{}", id.index));
            style_node(clusters[id], node);
        } else {
            nodes[id] = add_node(around, fmt::format("n{}", id.index));
            style_node(nodes[id], node);
        }
    }
    for (const Wire& wire : graph.wires) {
        for (const Wire::Edge& edge : wire.edges) {
            style_edge(add_edge(root.get(), nodes[wire.from], nodes[edge.to]), wire);
        }
    }
    return text_of(root.get());
}

}  // namespace traceglass
