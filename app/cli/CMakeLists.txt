find_package(CLI11 2 REQUIRED)

add_executable(traceglass
    main.cpp
    replay_command.cpp
    report_commands.cpp
    tensor_command.cpp
    view_command.cpp)
target_compile_definitions(traceglass PRIVATE TRACEGLASS_VERSION="${PROJECT_VERSION}")
target_link_libraries(traceglass
    PRIVATE traceglass::analysis traceglass::replay traceglass::rewrite CLI11::CLI11)

if(SKBUILD)
    install(TARGETS traceglass RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})
else()
    install(TARGETS traceglass)
endif()
