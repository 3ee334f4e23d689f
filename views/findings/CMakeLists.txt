traceglass_library(findings_view
    SOURCES
        findings_model.cpp
        findings_panel.cpp
    PUBLIC traceglass::controls)
