traceglass_test(replay LINK traceglass::replay traceglass::record traceglass::test_calls)
