// Extremes, sorting and searching. NaN counts as greater than any number, except that it also wins
// a minimum.
#include <algorithm>
#include <numeric>

#include "core/kernels/array/lines.h"
#include "core/kernels/array/shapes.h"
#include "core/kernels/operators/families.h"
#include "core/kernels/operators/gathering.h"
#include "core/kernels/operators/pointwise.h"
#include "core/kernels/operators/reductions.h"

namespace traceglass::kernels {
namespace {

template <typename T>
bool precedes(T first, T second) {
    return first < second || (is_nan(second) && !is_nan(first));
}

// Compares two positions in `values`.
template <typename T>
auto by_value(const T* values, bool descending) {
    return [=](Index a, Index b) {
        return descending ? precedes(values[b], values[a]) : precedes(values[a], values[b]);
    };
}

// Chosen elements of each line, as `Lines::make` shapes them.
struct Chosen {
    Array values;
    Array positions;
};

// `choose(values, positions)` writes the `count` positions for one line.
template <typename Choose>
Chosen choose_in_lines(const Lines& lines, Index count, Choose choose) {
    Chosen chosen{lines.make(lines.dtype(), count), lines.make(ScalarType::Long, count)};
    with_compute_type(lines.dtype(), [&]<typename T>(T) {
        lines.for_each([&](Index line) {
            const T* values = lines.line<T>(line);
            Index* positions = chosen.positions.data<Index>() + line * count;
            choose(values, positions);
            std::transform(positions, positions + count, chosen.values.data<T>() + line * count,
                           [&](Index position) { return values[position]; });
        });
    });
    return chosen;
}

Chosen reduced(const Arguments& args, const Lines& lines, const Chosen& chosen) {
    return {lines.reduced(chosen.values, args["self"].dtype, args.flag("keepdim")),
            lines.reduced(chosen.positions, ScalarType::Long, args.flag("keepdim"))};
}

Returns restored(const Arguments& args, const Lines& lines, const Chosen& chosen) {
    return {lines.restore(chosen.values, args["self"].dtype),
            lines.restore(chosen.positions, ScalarType::Long)};
}

Lines nonempty_lines(const Arguments& args) {
    const Array self = args["self"];
    const Dims dims = args.integers("dim");
    Lines lines(self, dims.empty() ? all_dims(self) : dims, self.dtype);
    require(lines.length() > 0, "there is no element to choose from");
    return lines;
}

Chosen extreme(const Arguments& args, bool greatest) {
    const Lines lines = nonempty_lines(args);
    const auto find = [&](const auto* values, Index* position) {
        Index best = 0;
        auto record = values[0];
        for (Index i = 0; i < lines.length(); ++i) {
            if (!(greatest ? values[i] <= record : values[i] >= record)) [[unlikely]] {
                best = i;
                record = values[i];
                if (is_nan(record)) {
                    break;
                }
            }
        }
        *position = best;
    };
    return reduced(args, lines, choose_in_lines(lines, 1, find));
}

template <bool Greatest>
Returns running_extreme(const Arguments& args) {
    const Lines lines(args["self"], args.integer("dim"));
    const auto follow = [&](const auto* values, Index* positions) {
        for (Index i = 0, best = 0; i < lines.length(); ++i) {
            if (is_nan(values[i]) ||
                (Greatest ? values[i] >= values[best] : values[i] <= values[best])) {
                best = i;
            }
            positions[i] = best;
        }
    };
    return restored(args, lines, choose_in_lines(lines, lines.length(), follow));
}

// Equal elements keep their order.
Chosen sorted(const Lines& lines, bool descending) {
    return choose_in_lines(lines, lines.length(), [&](const auto* values, Index* positions) {
        std::iota(positions, positions + lines.length(), 0);
        std::stable_sort(positions, positions + lines.length(), by_value(values, descending));
    });
}

Returns sort(const Arguments& args) {
    const Lines lines(args["self"], args.integer("dim"));
    return restored(args, lines, sorted(lines, args.flag("descending")));
}

// Which of several equal elements are chosen is unspecified. Choosing between the two algorithms as
// PyTorch does gives the same ones.
Returns topk(const Arguments& args) {
    const Lines lines(args["self"], args.integer("dim"));
    const Index asked = args.integer("k");
    require(asked >= 0 && asked <= lines.length(), "k is {}, but the dimension has {} elements",
            asked, lines.length());
    const Index count = args["self"].rank() == 0 ? 1 : asked;
    const bool largest = args.flag("largest");
    const bool in_order = args.flag("sorted");
    const auto choose = [&](const auto* values, Index* positions) {
        std::vector<Index> order(lines.length());
        std::iota(order.begin(), order.end(), 0);
        const auto end = order.begin() + count;
        if (count * 64 <= lines.length()) {
            std::partial_sort(order.begin(), end, order.end(), by_value(values, largest));
        } else if (count > 0) {
            std::nth_element(order.begin(), end - 1, order.end(), by_value(values, largest));
            std::sort(order.begin(), in_order ? end - 1 : order.begin(), by_value(values, largest));
        }
        std::copy(order.begin(), end, positions);
    };
    return restored(args, lines, choose_in_lines(lines, count, choose));
}

// The lower of two middle elements, or the first NaN.
Chosen median(const Arguments& args) {
    const Lines lines = nonempty_lines(args);
    const auto choose = [&]<typename T>(const T* values, Index* position) {
        *position = std::find_if(values, values + lines.length(), is_nan<T>) - values;
        if (*position == lines.length()) {
            std::vector<Index> order(lines.length());
            std::iota(order.begin(), order.end(), 0);
            std::ranges::stable_sort(order, by_value(values, false));
            *position = order[(order.size() - 1) / 2];
        }
    };
    return reduced(args, lines, choose_in_lines(lines, 1, choose));
}

// Without `sorts`, only neighbours count as repeats.
Returns unique(const Arguments& args, bool sorts) {
    refuse_if(args.has("dim"), "unique slices");
    require_elements();
    const Array self = args["self"];
    const Lines lines(self.reshape({self.numel()}), 0);
    const Array order = sorts ? sorted(lines, false).positions : iota(self.numel());
    const Array inverse = empty(ScalarType::Long, self.sizes);
    const Array firsts = empty(ScalarType::Long, {self.numel()});
    const Array counts = zeros(ScalarType::Long, {self.numel()});
    Index distinct = 0;
    with_compute_type(self.dtype, [&]<typename T>(T) {
        const T* values = lines.line<T>(0);
        for (const Index position : std::span(order.data<Index>(), order.numel())) {
            if (distinct == 0 || values[position] != values[firsts.data<Index>()[distinct - 1]]) {
                firsts.data<Index>()[distinct++] = position;
            }
            inverse.data<Index>()[position] = distinct - 1;
            ++counts.data<Index>()[distinct - 1];
        }
    });

    return {gather(self.reshape({self.numel()}), 0, firsts.narrow(0, 0, distinct)),
            args.flag("return_inverse") ? inverse : empty(ScalarType::Long, {0}),
            counts.narrow(0, 0, args.flag("return_counts") ? distinct : 0)};
}

// For each element of `needles`, `find(first, last, needle)` in its line of `sorted`.
template <typename Find>
Array search(const Array& sorted, const Array& needles, ScalarType dtype, Find find) {
    const Lines lines(sorted, {-1}, dtype);
    const Array wanted = needles.to(dtype).packed(lines.dtype());
    const Array found = empty(ScalarType::Long, needles.sizes);
    with_compute_type(dtype, [&]<typename T>(T) {
        parallel_for(wanted.numel(), 32, [&](Index i) {
            const T* first = lines.line<T>(i / (wanted.numel() / lines.count()));
            found.data<Index>()[i] = find(first, first + lines.length(), wanted.data<T>()[i]);
        });
    });
    return found;
}

Array insertion_points(const Arguments& args, const Array& sorted, bool right) {
    const Array self = args["self"];
    require_rank(sorted, "the sorted tensor", 1, std::max<Index>(self.rank(), 1));
    if (sorted.rank() > 1) {
        require_sizes(self, "self", replaced(sorted.sizes, sorted.rank() - 1, self.size(-1)));
    }
    const auto find = [=](const auto* first, const auto* last, auto needle) {
        const auto goes_after = [=](auto x) { return right ? !(x > needle) : !(x >= needle); };
        while (first != last && is_nan(last[-1]) && !is_nan(needle)) {
            --last;
        }
        return std::partition_point(first, last, goes_after) - first;
    };
    return search(sorted, self, common_type(std::array{&sorted, &self}), find)
        .to(args.flag("out_int32") ? ScalarType::Int : ScalarType::Long);
}

Returns searchsorted(const Arguments& args) {
    const Array sequence = args["sorted_sequence"];
    const bool right = args.has("side") ? args.choice("side", {"left", "right"}) == 1 : false;
    return insertion_points(args,
                            args.has("sorter") ? gather(sequence, -1, args["sorter"]) : sequence,
                            right || args.flag("right"));
}

Returns isin(const Arguments& args) {
    const Array elements = args.at(0);
    const Array tests = args.at(1);
    const ScalarType dtype = common_type(std::array{&elements, &tests});
    const Lines lines(tests.to(dtype).reshape({tests.numel()}), 0);
    const bool invert = args.flag("invert");
    const auto find = [=]<typename T>(const T* first, const T* last, T needle) {
        return (std::binary_search(first, last, needle, precedes<T>) && !is_nan(needle)) != invert;
    };
    return search(sorted(lines, false).values, elements, dtype, find).to(ScalarType::Bool);
}

template <bool Greatest>
void define_extreme(Table& table, std::string_view name, std::string_view of_values,
                    std::string_view of_positions) {
    const auto values = [](const Arguments& args) {
        return Returns(extreme(args, Greatest).values);
    };
    table.add(name, "self", values);
    table.add(name, "self dim keepdim=False", [](const Arguments& args) {
        const Chosen chosen = extreme(args, Greatest);
        return Returns{chosen.values, chosen.positions};
    });
    table.add(of_values, "self dim=None keepdim=False", values);
    table.add(of_positions, "self dim=None keepdim=False",
              [](const Arguments& args) { return Returns(extreme(args, Greatest).positions); });
}

}  // namespace

void define_ordering(Table& table) {
    define_extreme<true>(table, "max", "amax", "argmax");
    define_extreme<false>(table, "min", "amin", "argmin");
    table.add("aminmax", "self dim=None keepdim=False", [](const Arguments& args) {
        return Returns{extreme(args, false).values, extreme(args, true).values};
    });
    table.add("cummax", "self dim", running_extreme<true>);
    table.add("cummin", "self dim", running_extreme<false>);
    table.add("sort", "self dim=-1 descending=False stable=None", sort);
    table
        .add("median", "self",
             [](const Arguments& args) {
                 refuse_if(args["self"].numel() == 0, "the median of no elements");
                 return Returns(median(args).values);
             })
        .limits = "no empty tensor";
    table.add("median", "self dim keepdim=False", [](const Arguments& args) {
        const Chosen chosen = median(args);
        return Returns{chosen.values, chosen.positions};
    });
    table.add("_unique2", "self sorted=True return_inverse=False return_counts=False",
              [](const Arguments& args) { return unique(args, true); });
    table
        .add("unique_consecutive", "self return_inverse=False return_counts=False dim=None",
             [](const Arguments& args) { return unique(args, false); })
        .limits = "no dim";
    table.add("topk", "self k dim=-1 largest=True sorted=True", topk);
    table.add("searchsorted",
              "sorted_sequence self out_int32=False right=False side=None sorter=None",
              searchsorted);
    table.add("bucketize", "self boundaries out_int32=False right=False",
              [](const Arguments& args) {
                  require_rank(args["boundaries"], "boundaries", 1, 1);
                  return Returns(insertion_points(args, args["boundaries"], args.flag("right")));
              });
    table.add("isin", "elements test_elements assume_unique=False invert=False", isin);
    table.add("isin", "elements test_element assume_unique=False invert=False", isin);
    table.add("isin", "element test_elements assume_unique=False invert=False", isin);
}

}  // namespace traceglass::kernels
