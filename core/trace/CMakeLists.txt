traceglass_library(trace
    SOURCES
        call.cpp
        names.cpp
        printable.cpp
        trace.cpp
    PUBLIC traceglass::tensor)
