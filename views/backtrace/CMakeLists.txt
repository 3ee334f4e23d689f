traceglass_library(backtrace_view
    SOURCES
        backtrace_model.cpp
        backtrace_panel.cpp
    PUBLIC traceglass::controls)
