traceglass_test(engine_findings LINK traceglass::engine)
traceglass_test(engine_operators LINK traceglass::engine)
traceglass_test(engine_traces LINK traceglass::engine)

foreach(level O0 O2)
    add_library(marked_calls_${level} OBJECT marked_calls.cpp)
    target_compile_options(marked_calls_${level} PRIVATE -${level})
    target_compile_definitions(marked_calls_${level} PRIVATE MARKED_CALLS=marked_calls_${level})
    target_link_libraries(marked_calls_${level} PRIVATE traceglass::engine)
endforeach()
traceglass_test(engine_recording
    LINK traceglass::engine marked_calls_O0 marked_calls_O2
    DEPENDS traceglass-example-explicit traceglass-example-healthy traceglass-example-wiped)

# Full optimization with debug information makes these long functions slow to build.
foreach(name findings operators traces recording)
    target_compile_options(engine_${name}_test PRIVATE -Og)
endforeach()
