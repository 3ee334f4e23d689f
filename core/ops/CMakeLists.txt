traceglass_library(ops
    SOURCES
        copies.cpp
        effects.cpp
        element_sources.cpp
        labels.cpp
        listing.cpp
    PUBLIC traceglass::trace)
