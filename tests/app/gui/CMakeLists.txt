traceglass_test(main_window
    SOURCES window_driver.cpp
    LINK traceglass::window traceglass::sample_traces
    DEPENDS traceglass-gui)
