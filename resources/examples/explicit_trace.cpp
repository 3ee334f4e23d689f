// Turns a function into a trace without running it, then saves that trace, opens it and calls it.
#include <iostream>
#include <tuple>

#include "core/engine/engine.h"

using namespace traceglass;

// Scores each row of `x` against two fixed patterns, and picks the better one.
std::tuple<Tensor, Tensor> classify(const Tensor& x, const Tensor& temperature) {
    const Tensor patterns = tensor({{1.f, 0.f, -1.f}, {0.f, 2.f, 0.f}});
    const Tensor centered = x - mean(x, 1, true);
    const Tensor scores = linear(centered, patterns) * 0.5;
    return {softmax(scores / temperature, 1), argmax(scores, 1)};
}

int main(int argc, char** argv) try {
    const char* path = argc > 1 ? argv[1] : "explicit_trace.tgtrace";

    const ExplicitTrace trace = extract_trace(
        classify, {{ScalarType::Float, {2, 3}, "x"}, {ScalarType::Float, {}, "temperature"}});
    trace.save(path);
    std::cout << trace << '\n';

    const ExplicitTrace opened = ExplicitTrace::open(path);
    const Tensor x = tensor({{3.f, 2.f, 1.f}, {0.f, 3.f, 0.f}});
    std::cout << opened(x, tensor(1.f)).front() << "\n\nSaved " << path << '\n';
} catch (const Error& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 2;
}
