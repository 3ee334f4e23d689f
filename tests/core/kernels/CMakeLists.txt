traceglass_test(kernels SOURCES calls.cpp LINK traceglass::kernels)
