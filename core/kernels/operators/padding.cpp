// Padding with a constant, by reflection and by repeating the edge.
#include "core/kernels/operators/padding.h"

#include <algorithm>

#include "core/kernels/array/elementwise.h"
#include "core/kernels/array/shapes.h"
#include "core/kernels/operators/families.h"
#include "core/kernels/operators/gathering.h"

namespace traceglass::kernels {
namespace {

// ATen lists a pair of widths per dimension, from the last dimension backwards.
std::pair<Dims, Dims> pad_widths(const Dims& pairs) {
    require(pairs.size() % 2 == 0, "the padding must have an even number of entries");
    std::pair<Dims, Dims> widths;
    for (Index i = std::ssize(pairs) - 2; i >= 0; i -= 2) {
        widths.first.push_back(pairs[i]);
        widths.second.push_back(pairs[i + 1]);
    }
    return widths;
}

Returns pad_with_constant(const Arguments& args) {
    const auto [before, after] = pad_widths(args.integers("pad"));
    const Array self = args["self"];
    require_fits(args["value"], self.dtype);
    return pad(self, before, after, args["value"]).in_format(self.suggested_format(), self.dtype);
}

// For each padded dimension of `self`, the position that each element of the result repeats.
std::vector<Array> edge_sources(const Arguments& args, Index spatial, bool reflects) {
    const Array self = args["self"];
    require_rank(self, "self", spatial + 1, spatial + 2);
    const auto [before, after] = pad_widths(args.integers("padding", 2 * spatial));
    const Formula source =
        reflects
            ? on_integers([](Index at, Index last) { return last - std::abs(last - std::abs(at)); })
            : on_integers([](Index at, Index last) { return std::clamp<Index>(at, 0, last); });
    std::vector<Array> sources;
    for (Index i = 0; i < spatial; ++i) {
        const Index size = self.size(i - spatial);
        require(size > (reflects ? std::max({before[i], after[i], Index{0}}) : 0),
                "a dimension of size {} is too small for this padding", size);
        const Array positions = iota(before[i] + size + after[i]) - before[i];
        sources.push_back(map(ScalarType::Long, source, {positions, size - 1}));
    }
    return sources;
}

void add_edge_padding(Table& table, const std::string& name, Index spatial, bool reflects) {
    table.add(name, "self padding", [=](const Arguments& args) {
        Array result = args["self"];
        for (Index dim = -spatial; const Array& sources : edge_sources(args, spatial, reflects)) {
            result = take(select_slices(result, dim++, sources));
        }
        return Returns(result);
    });
    table.add(name + "_backward", "grad_output self padding", [=](const Arguments& args) {
        const Array self = args["self"];
        Array result = widened(args["grad_output"]);
        require_rank(result, "grad_output", self.rank(), self.rank());
        for (Index dim = -spatial; const Array& sources : edge_sources(args, spatial, reflects)) {
            const Array sums =
                zeros(result.dtype, replaced(result.sizes, result.axis(dim), self.size(dim)));
            put(select_slices(sums, dim++, sources), result, Combine::Add);
            result = sums;
        }
        require_sizes(result, "the gradient", self.sizes);
        return Returns(result.to(self.dtype));
    });
}

}  // namespace

Array pad(const Array& array, const Dims& before, const Dims& after, const Array& value) {
    const Index first = array.rank() - std::ssize(before);
    require(first >= 0, "the padding lists more dimensions than there are");
    Dims sizes = array.sizes;
    for (Index dim = first; dim < array.rank(); ++dim) {
        sizes[dim] += before[dim - first] + after[dim - first];
    }
    Array result = full(array.dtype, sizes, value);
    Array inside = result;
    Array kept = array;
    for (Index dim = first; dim < array.rank(); ++dim) {
        const Index cut = std::max<Index>(-before[dim - first], 0);
        const Index length = array.sizes[dim] - cut + std::min<Index>(after[dim - first], 0);
        kept = kept.narrow(dim, cut, length);
        inside = inside.narrow(dim, std::max<Index>(before[dim - first], 0), length);
    }
    assign(inside, kept);
    return result;
}

void define_padding(Table& table) {
    table.add("constant_pad_nd", "self pad value=0", pad_with_constant);
    for (Index spatial = 1; spatial <= 3; ++spatial) {
        add_edge_padding(table, fmt::format("reflection_pad{}d", spatial), spatial, true);
        add_edge_padding(table, fmt::format("replication_pad{}d", spatial), spatial, false);
    }
}

}  // namespace traceglass::kernels
