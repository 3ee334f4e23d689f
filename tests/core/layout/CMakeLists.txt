traceglass_library(sketch SOURCES sketch.cpp PUBLIC traceglass::layout)

traceglass_test(folding LINK traceglass::sketch)
traceglass_test(arranging LINK traceglass::sketch)
