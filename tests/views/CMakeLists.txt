traceglass_library(sample_traces
    SOURCES
        sample_traces.cpp
    PUBLIC traceglass::engine)

traceglass_test(view_models
    LINK
        traceglass::sample_traces
        traceglass::backtrace_view
        traceglass::findings_view
        traceglass::outputs_view
        traceglass::source_view
        traceglass::stepping_view
        traceglass::steps_view
        traceglass::tensor_view)

add_subdirectory(graph)
