traceglass_test(graph_panel LINK traceglass::graph_view traceglass::engine)
