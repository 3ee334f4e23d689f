traceglass_library(workspace
    SOURCES
        job.cpp
        selection.cpp
        workspace.cpp
    PUBLIC traceglass::analysis traceglass::trace Qt6::Core
    PRIVATE Qt6::Concurrent)
