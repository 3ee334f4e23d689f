// Owning and filling Graphviz's graphs. Only one thread of a process may use them.
#pragma once

#include <memory>
#include <string>

#include <cgraph.h>

namespace traceglass {

using Cgraph = std::unique_ptr<Agraph_t, decltype(&agclose)>;

inline Cgraph open_cgraph(std::string name) {
    return {agopen(name.data(), Agdirected, nullptr), &agclose};
}

/// Sets an attribute of a graph, node or edge.
inline void set_attribute(void* object, std::string name, std::string value) {
    std::string unset;
    agsafeset(object, name.data(), value.data(), unset.data());
}

inline Agnode_t* add_node(Agraph_t* graph, std::string name) {
    return agnode(graph, name.data(), 1);
}

inline Agraph_t* add_subgraph(Agraph_t* graph, std::string name) {
    return agsubg(graph, name.data(), 1);
}

inline Agedge_t* add_edge(Agraph_t* graph, Agnode_t* from, Agnode_t* to) {
    return agedge(graph, from, to, nullptr, 1);
}

}  // namespace traceglass
