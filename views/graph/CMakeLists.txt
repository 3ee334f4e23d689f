traceglass_library(graph_view
    SOURCES
        camera.cpp
        drawing.cpp
        glyphs.cpp
        graph_canvas.cpp
        graph_export.cpp
        graph_painter.cpp
        graph_panel.cpp
        minimap.cpp
        node_painter.cpp
    PUBLIC traceglass::layout traceglass::workspace Qt6::Widgets
    PRIVATE traceglass::controls traceglass::theme Qt6::Svg)
