traceglass_library(rewrite
    SOURCES
        forward_reader.cpp
        functional_calls.cpp
        out_of_place.cpp
        slice.cpp
        trace_builder.cpp
        write_plan.cpp
        write_trace.cpp
    PUBLIC traceglass::store
    PRIVATE traceglass::kernels traceglass::ops)
