traceglass_library(tensor_view
    SOURCES
        cells_model.cpp
        cells_view.cpp
        color_scale.cpp
        contents.cpp
        contents_view.cpp
        descriptions.cpp
        heat_grid.cpp
        heatmap.cpp
        histogram_view.cpp
        slice.cpp
        slice_control.cpp
        tensor_panel.cpp
    PUBLIC traceglass::controls)
