traceglass_library(theme
    SOURCES
        theme.cpp
    PUBLIC traceglass::trace Qt6::Widgets)
