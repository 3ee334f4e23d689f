function(traceglass_example name source)
    add_executable(traceglass-example-${name} ${source})
    target_link_libraries(traceglass-example-${name} PRIVATE traceglass::engine)
    # The start page looks for them beside the window.
    install(TARGETS traceglass-example-${name})
endfunction()

traceglass_example(explicit explicit_trace.cpp)
traceglass_example(healthy healthy_model.cpp)
traceglass_example(wiped wiped_output.cpp)
