traceglass_library(source_view
    SOURCES
        listing.cpp
        source_model.cpp
        source_panel.cpp
        source_view.cpp
    PUBLIC traceglass::controls)
