# A wheel must not need Debian's libfmt at run time.
if(SKBUILD)
    set(fmt_target fmt::fmt-header-only)
else()
    set(fmt_target fmt::fmt)
endif()

traceglass_library(tensor
    SOURCES
        byte_map.cpp
        elements.cpp
        npy.cpp
        options.cpp
        printing.cpp
        region.cpp
        scalar_type.cpp
        statistics.cpp
        tensor.cpp
        window.cpp
    PUBLIC Boost::headers ${fmt_target})
