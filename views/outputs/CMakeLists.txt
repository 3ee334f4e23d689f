traceglass_library(outputs_view
    SOURCES
        outputs_model.cpp
        outputs_panel.cpp
    PUBLIC traceglass::controls)
