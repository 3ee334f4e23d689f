traceglass_test(tensor LINK traceglass::tensor)
