traceglass_library(start_view
    SOURCES
        start_page.cpp
    PUBLIC traceglass::controls)
