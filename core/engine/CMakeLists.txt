pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw)
pkg_check_modules(libunwind REQUIRED IMPORTED_TARGET libunwind)

traceglass_library(engine
    SOURCES
        backtraces.cpp
        data.cpp
        dispatch.cpp
        explicit_trace.cpp
        extraction.cpp
        factories.cpp
        function_text.cpp
        layers.cpp
        lazy.cpp
        movement.cpp
        op.cpp
        pending_trace.cpp
        program.cpp
        recording.cpp
        session.cpp
        symbols.cpp
        thrown.cpp
        trace_cache.cpp
    PUBLIC traceglass::analysis
    PRIVATE
        traceglass::kernels traceglass::ops traceglass::record traceglass::rewrite
        PkgConfig::libdw PkgConfig::libunwind ${CMAKE_DL_LIBS})

set_source_files_properties(symbols.cpp PROPERTIES
    COMPILE_DEFINITIONS TRACEGLASS_CORE_FOLDER="${PROJECT_SOURCE_DIR}/core/")

# A backtrace needs debug information, a frame for every call, and calls that look alike kept apart.
target_compile_options(traceglass_engine INTERFACE
    -g -fno-optimize-sibling-calls
    "$<$<CXX_COMPILER_ID:GNU>:-fno-crossjumping;-fno-tree-tail-merge;-fno-ipa-icf>")
