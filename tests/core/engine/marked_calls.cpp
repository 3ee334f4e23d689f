// Compiled once with and once without optimization. Each step's line passes its own number to
// `full`, so a test can tell whether the recorded line is right.
#include <algorithm>
#include <vector>

#include "core/engine/engine.h"

using namespace traceglass;

namespace {

[[gnu::always_inline]] inline Tensor inlined() {
    return full({1}, __LINE__);
}

template <typename T>
struct Layer {
    [[gnu::noinline]] Tensor forward(const Tensor& x, bool first) const {
        const char* unbalanced = "}";  // }
        if (first && unbalanced[0] != '}' + 1) {
            return relu(x);
        }
        return relu(x);
    }
};

[[maybe_unused]] const char* unrelated() {
    return "this function is in no backtrace";
}

}  // namespace

void MARKED_CALLS() {
    const Tensor x = inlined();
    for (const bool first : {true, false}) {
        Layer<std::vector<int>>().forward(x, first);
    }
    const std::vector<int> sizes = {2};
    std::for_each(sizes.begin(), sizes.end(), [](int size) {
        const Dims sizes = {size};
        stack({full(sizes, __LINE__)});
    });
}
