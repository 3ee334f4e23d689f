traceglass_library(test_calls SOURCES calls.cpp PUBLIC traceglass::kernels)

traceglass_test(kernels LINK traceglass::test_calls)

traceglass_test(operator_table LINK traceglass::test_calls)
target_compile_definitions(operator_table_test PRIVATE
    OPERATORS_PAGE="${PROJECT_SOURCE_DIR}/docs/operators.md")

traceglass_test(fast_paths LINK traceglass::test_calls)
foreach(cpu avx2 baseline)
    add_test(NAME fast_paths_${cpu} COMMAND fast_paths_test)
    set_tests_properties(fast_paths_${cpu} PROPERTIES ENVIRONMENT TRACEGLASS_CPU=${cpu} TIMEOUT 300)
endforeach()
