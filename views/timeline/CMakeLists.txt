traceglass_library(timeline_view
    SOURCES
        timeline.cpp
    PUBLIC traceglass::controls)
