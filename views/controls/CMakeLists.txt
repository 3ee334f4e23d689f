traceglass_library(controls
    SOURCES
        appearance.cpp
        callout.cpp
        icons.cpp
        markup.cpp
        output_path.cpp
        rich_text.cpp
        row_view.cpp
    PUBLIC traceglass::theme traceglass::workspace
    PRIVATE Qt6::Svg)

set(resources ${PROJECT_SOURCE_DIR}/resources)
file(GLOB icons CONFIGURE_DEPENDS ${resources}/icons/*.svg)
qt_add_resources(traceglass_controls look
    PREFIX / BASE ${resources} FILES ${icons} ${resources}/window.qss)
