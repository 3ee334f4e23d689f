traceglass_library(analysis
    SOURCES
        analysis.cpp
        backward_slice.cpp
        cause.cpp
        dependence.cpp
        info.cpp
        output_findings.cpp
        report.cpp
        report_json.cpp
        sources.cpp
        step_findings.cpp
        step_json.cpp
        transfer.cpp
        verdict.cpp
    PUBLIC traceglass::store traceglass::ops nlohmann_json::nlohmann_json)
