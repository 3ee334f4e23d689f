traceglass_test(recorder LINK traceglass::record traceglass::analysis)
