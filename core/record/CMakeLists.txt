traceglass_library(record
    SOURCES
        capture.cpp
        recorder.cpp
        storage_tracker.cpp
        trace_path.cpp
        write_queue.cpp
    PUBLIC traceglass::store
    PRIVATE traceglass::ops Threads::Threads)
