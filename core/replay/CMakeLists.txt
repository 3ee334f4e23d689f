traceglass_library(replay
    SOURCES
        machine.cpp
        memory.cpp
        replay.cpp
        replay_report.cpp
        step_replay.cpp
        tolerance.cpp
    PUBLIC traceglass::store traceglass::kernels
    PRIVATE traceglass::analysis traceglass::ops)
