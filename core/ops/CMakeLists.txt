traceglass_library(ops
    SOURCES
        copies.cpp
        effects.cpp
        labels.cpp
        listing.cpp
    PUBLIC traceglass::trace)
