add_executable(traceglass-bench-recording engine_recording.cpp)
target_link_libraries(traceglass-bench-recording PRIVATE traceglass::engine)

find_package(SQLiteCpp REQUIRED)
add_executable(traceglass-bench-rows read_rows.cpp)
target_link_libraries(traceglass-bench-rows PRIVATE traceglass::store SQLiteCpp)
