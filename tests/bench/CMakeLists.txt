add_executable(traceglass-bench-recording engine_recording.cpp)
target_link_libraries(traceglass-bench-recording PRIVATE traceglass::engine)
