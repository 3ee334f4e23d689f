traceglass_test(out_of_place LINK traceglass::engine traceglass::rewrite)
target_compile_options(out_of_place_test PRIVATE -Og)
