#include "views/tensor/contents.h"

#include <algorithm>

namespace traceglass {
namespace {

constexpr int kBins = 48;

}  // namespace

Contents contentsOf(const Tensor& tensor) {
    if (tensor.numel() == 0) {
        return {.absence = "It has no elements."};
    }
    const Statistics summary = statistics(tensor);
    Contents contents{.tensor = tensor, .statistics = summary};
    if (summary.min < summary.max) {
        const ScalarKind kind = scalar_kind(tensor.dtype());
        const bool whole = kind != ScalarKind::Floating && kind != ScalarKind::Complex;
        const double useful = whole ? summary.max - summary.min + 1 : 8 + summary.count / 4.0;
        const int bins = std::min<double>(kBins, useful);
        contents.histogram = histogram(tensor, summary.min, summary.max, bins);
    }
    return contents;
}

Contents readContents(const TraceFile& file, ValueId value) {
    if (const auto tensor = file.read(value)) {
        return contentsOf(*tensor);
    }
    return {
        .absence = "The trace does not hold its elements: " + file.why_not_recorded(value) + ".",
        .statistics = file.recorded_statistics(value)};
}

}  // namespace traceglass
