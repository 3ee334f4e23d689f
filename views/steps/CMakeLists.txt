traceglass_library(steps_view
    SOURCES
        step_tree_model.cpp
        steps_panel.cpp
    PUBLIC traceglass::controls)
