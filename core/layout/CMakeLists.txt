pkg_check_modules(Cgraph REQUIRED IMPORTED_TARGET libcgraph)
pkg_check_modules(Gvc REQUIRED IMPORTED_TARGET libgvc)

traceglass_library(layers
    SOURCES
        geometry.cpp
        layers.cpp
    PRIVATE fmt::fmt)

add_executable(traceglass-layout layout_main.cpp)
target_link_libraries(traceglass-layout PRIVATE traceglass::layers fmt::fmt PkgConfig::Gvc)
install(TARGETS traceglass-layout)

traceglass_library(layout
    SOURCES
        arrange.cpp
        captions.cpp
        child_process.cpp
        dataflow.cpp
        descriptions.cpp
        dot_file.cpp
        fold.cpp
        level.cpp
        openness.cpp
        outline.cpp
        placer.cpp
        wiring.cpp
    PUBLIC traceglass::layers traceglass::ops
    PRIVATE PkgConfig::Cgraph)

# Whatever draws a graph looks for the program beside itself.
add_dependencies(traceglass_layout traceglass-layout)
