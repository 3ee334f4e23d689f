// Seeded programs that mix arithmetic with views and writes, for comparing ways to run them.
#pragma once

#include <random>
#include <vector>

#include "core/engine/engine.h"

namespace traceglass::test {

/// Runs the program that `seed` picks on `x`, an int64 matrix of 4×4, and returns every tensor that
/// it still holds. It does not write `x`. `between` is called after each step.
template <typename Between>
std::vector<Tensor> random_program(unsigned seed, const Tensor& x, const Between& between) {
    std::mt19937 random(seed);
    const auto below = [&](std::size_t count) { return static_cast<int>(random() % count); };
    std::vector<Tensor> held = {x + 1, t(x) * 2, tensor({5, 6, 7, 8}) + select(x, 0, 1)};
    for (int step = 0; step < 16; ++step) {
        const Tensor a = held[below(held.size())];
        const Tensor total = sum(held[below(held.size())]);
        const int dim = below(a.rank());
        const int index = below(size(a, dim));
        switch (below(11)) {
        case 0:
            held.push_back(a.rank() > 1 ? select(a, dim, index) : unsqueeze(a, 0));
            break;
        case 1:
            held.push_back(slice(a, dim, index, size(a, dim), 1 + index % 2));
            break;
        case 2:
            held.push_back(transpose(a, 0, dim));
            break;
        case 3:
            held.push_back(a - total);
            break;
        case 4:
            remainder_(add_(a, total), 101);
            break;
        case 5:
            fill_(a, step);
            break;
        case 6:
            mul(clone(a), 3, {.out = a});
            break;
        case 7:
            held.push_back(neg(a, {.out = empty({0}, ScalarType::Long)}));
            break;
        case 8:
            copy_(select(a, dim, index), total);
            break;
        case 9:
            held.push_back(sort(a, dim).values);
            break;
        default:
            held[below(held.size())] = a * 2;
        }
        between(held[below(held.size())]);
    }
    return held;
}

inline std::vector<Tensor> random_program(unsigned seed, const Tensor& x) {
    return random_program(seed, x, [](const Tensor&) {});
}

/// An input for `random_program`.
inline Tensor matrix_from(int first) {
    return view(arange(first, first + 16), {4, 4});
}

inline std::vector<std::vector<double>> contents_of(const std::vector<Tensor>& tensors) {
    std::vector<std::vector<double>> contents;
    contents.reserve(tensors.size());
    for (const Tensor& tensor : tensors) {
        contents.push_back(to_vector(tensor));
    }
    return contents;
}

}  // namespace traceglass::test
