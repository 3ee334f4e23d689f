set(CMAKE_AUTOMOC ON)

traceglass_library(window
    SOURCES
        examples.cpp
        main_window.cpp
        menus.cpp
        preferences.cpp
        trace_page.cpp
    PUBLIC
        traceglass::backtrace_view
        traceglass::banner_view
        traceglass::findings_view
        traceglass::graph_view
        traceglass::outputs_view
        traceglass::source_view
        traceglass::start_view
        traceglass::stepping_view
        traceglass::steps_view
        traceglass::tensor_view
        traceglass::timeline_view
    PRIVATE traceglass::rewrite)

add_executable(traceglass-gui command_line.cpp main.cpp)
target_link_libraries(traceglass-gui PRIVATE traceglass::window)
target_compile_definitions(traceglass-gui PRIVATE TRACEGLASS_VERSION="${PROJECT_VERSION}")
add_dependencies(traceglass-gui
    traceglass-example-explicit traceglass-example-healthy traceglass-example-wiped)
install(TARGETS traceglass-gui)
