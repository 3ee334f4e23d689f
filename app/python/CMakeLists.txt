find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(
    COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_ROOT
    OUTPUT_STRIP_TRAILING_WHITESPACE
    COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_native NOMINSIZE NB_SUPPRESS_WARNINGS
    native/bind_trace.cpp
    native/call_reader.cpp
    native/gradient_links.cpp
    native/module.cpp
    native/session.cpp
    native/stack_walker.cpp
    native/tensor_reader.cpp)
target_link_libraries(_native PRIVATE traceglass::record traceglass::analysis traceglass::replay)

if(SKBUILD)
    install(TARGETS _native LIBRARY DESTINATION traceglass)
else()
    # Makes <build>/python a folder from which the package can be imported.
    set(package ${PROJECT_BINARY_DIR}/python/traceglass)
    set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
    file(GLOB sources CONFIGURE_DEPENDS traceglass/*.py traceglass/*.pyi traceglass/py.typed)
    file(MAKE_DIRECTORY ${package})
    foreach(source IN LISTS sources)
        cmake_path(GET source FILENAME name)
        file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
    endforeach()
endif()
