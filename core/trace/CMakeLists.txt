traceglass_library(trace
    SOURCES
        call.cpp
        names.cpp
        trace.cpp
    PUBLIC traceglass::tensor)
