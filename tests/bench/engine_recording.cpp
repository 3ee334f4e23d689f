// Prints, as JSON, the seconds that 5,000 steps on 16×16 tensors take: plain, and recorded with
// values and backtraces until the file is closed. Its one optional argument is the trace's path.
#include <algorithm>
#include <chrono>
#include <filesystem>
#include <vector>

#include <fmt/core.h>

#include "core/engine/engine.h"

using namespace traceglass;

namespace {

constexpr int kSteps = 5000;
constexpr int kRuns = 9;

// No two results are equal, so the store cannot save work by sharing their bytes.
Tensor chain(Tensor x, const Tensor& weight) {
    for (int step = 0; step < kSteps; step += 4) {
        x = sin(mm(x, weight) * 1.5 + x);
    }
    return x;
}

template <typename Work>
double seconds(const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double median(std::vector<double> times) {
    std::ranges::sort(times);
    return times[times.size() / 2];
}

}  // namespace

int main(int argc, char** argv) {
    const std::filesystem::path path = argc > 1 ? argv[1] : "engine_recording.tgtrace";
    const Tensor x = randn({16, 16});
    const Tensor weight = randn({16, 16});
    const auto record = [&] {
        Recording recording(path);
        recording.parameter(weight, "weight");
        recording.outputs(chain(recording.input(x, "x"), weight));
    };
    std::vector<double> plain;
    std::vector<double> recorded;
    for (int run = 0; run < kRuns; ++run) {
        plain.push_back(seconds([&] { chain(x, weight); }));
        recorded.push_back(seconds(record));
        std::filesystem::remove(path);
    }
    // The first recording of a process also reads its debug information.
    fmt::print(R"({{"steps": {}, "plain": {:.6f}, "recorded": {:.6f}, "first_recorded": {:.6f}}})"
               "\n",
               kSteps, median(plain), median(recorded), recorded.front());
}
