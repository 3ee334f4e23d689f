traceglass_library(stepping_view
    SOURCES
        moves.cpp
        step_status.cpp
        stepper.cpp
    PUBLIC traceglass::controls
    PRIVATE traceglass::replay)
