traceglass_library(banner_view
    SOURCES
        banner.cpp
    PUBLIC traceglass::controls)
