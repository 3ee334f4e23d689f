// Operators that read or write elements by index or by mask.
#include <algorithm>
#include <cmath>

#include "core/kernels/array/elementwise.h"
#include "core/kernels/array/shapes.h"
#include "core/kernels/operators/families.h"
#include "core/kernels/operators/gathering.h"

namespace traceglass::kernels {
namespace {

using Select = FunctionRef<Selection(const Array&)>;

Array flat(const Array& array) {
    return array.reshape({array.numel()});
}

// `self` after its elements that `select` finds have been combined with `values`.
Array update(const Arguments& args, Select select, const Array& values, Combine combine) {
    const Array self = args.updated_self();
    const Array target = combine == Combine::Replace ? self : widened(self);
    put(select(target), values, combine);
    return target.to(self.dtype);
}

// The source of an update, which has the dtype of `self` unless it is a number.
Array source_of(const Arguments& args, std::string_view name) {
    const Array source = args[name];
    const ScalarType dtype = args["self"].dtype;
    require_fits(source, dtype);
    if (!source.is_number()) {
        require_dtype(source, name, dtype);
    }
    return source.to(dtype);
}

Array index_vector(const Arguments& args) {
    require_rank(args["index"], "index", 0, 1);
    return flat(args["index"]);
}

Returns index_select(const Arguments& args) {
    const Array self = args["self"];
    const Array taken = take(select_slices(self, args.integer("dim"), index_vector(args)));
    return self.rank() == 0 ? taken.reshape({}) : taken;
}

Array update_slices(const Arguments& args, const Array& source, Combine combine) {
    const auto select = [&](const Array& target) {
        Selection selection = select_slices(target, args.integer("dim"), index_vector(args));
        if (source.rank() > 0 || product(selection.sizes) != 1) {
            require_sizes(source, "source", selection.sizes);
        }
        return selection;
    };
    return update(args, select, source, combine);
}

Returns index_fill(const Arguments& args) {
    require_rank(args["value"], "value", 0, 0);
    require_fits(args["value"], args["self"].dtype);
    const auto select = [&](const Array& target) {
        return select_slices(target, args.integer("dim"), index_vector(args), true);
    };
    return update(args, select, args["value"], Combine::Replace);
}

Returns index_put(const Arguments& args) {
    const std::vector<std::optional<Array>> indices = args.optional_tensors("indices");
    const auto is_mask = [](const std::optional<Array>& index) {
        return index && element_size(index->dtype) == 1;
    };
    Array values = source_of(args, "values");
    if (!computing() && std::ranges::any_of(indices, is_mask)) {
        return args.updated_self();
    }
    while (values.rank() > 0 && values.sizes.front() == 1) {
        values = values.select(0, 0);
    }
    return update(
        args, [&](const Array& target) { return select_advanced(target, indices); }, values,
        args.flag("accumulate") ? Combine::Add : Combine::Replace);
}

// The part of a scatter's source that its index covers.
Array scattered_values(const Arguments& args) {
    const Array index = args["index"];
    Array source = source_of(args, args.has("src") ? "src" : "value");
    if (!args.has("src")) {
        return source;
    }
    if (index.numel() == 0) {
        return empty(source.dtype, {});
    }
    if (index.rank() == 0 || source.rank() == 0) {
        require(std::max(index.rank(), source.rank()) <= 1 && index.numel() <= source.numel(),
                "index is larger than src");
        return flat(source).select(0, 0);
    }
    require_rank(source, "src", index.rank(), index.rank());
    for (Index dim = 0; dim < index.rank(); ++dim) {
        require(index.sizes[dim] <= source.sizes[dim], "index is larger than src in dimension {}",
                dim);
        source = source.narrow(dim, 0, index.sizes[dim]);
    }
    return source;
}

Selection scattered(const Arguments& args, const Array& target) {
    return select_elements(target, args.integer("dim"), args["index"]);
}

Array scatter_with(const Arguments& args, Combine combine) {
    return update(
        args, [&](const Array& target) { return scattered(args, target); }, scattered_values(args),
        combine);
}

Returns scatter(const Arguments& args) {
    if (!args.has("reduce")) {
        return scatter_with(args, Combine::Replace);
    }
    const bool adds = args.choice("reduce", {"add", "multiply"}) == 0;
    return scatter_with(args, adds ? Combine::Add : Combine::Multiply);
}

Returns scatter_reduce(const Arguments& args) {
    using enum Combine;
    const std::size_t choice = args.choice("reduce", {"mean", "sum", "prod", "amax", "amin"});
    const Combine combine = std::array{Add, Add, Multiply, Maximum, Minimum}[choice];
    const Array self = args["self"];
    const Array values = scattered_values(args);
    const Array target = self.clone(compute_type(self.dtype));
    const bool include_self = args.flag("include_self");
    if (!include_self) {
        // Any of the values is neutral for an extreme.
        const Array neutral = combine == Add ? 0 : (combine == Multiply ? 1 : values);
        put(scattered(args, target), neutral, Replace);
    }
    put(scattered(args, target), values, combine);
    if (choice != 0) {
        return target.to(self.dtype);
    }
    const Array counts = full(target.dtype, self.sizes, include_self ? 1 : 0);
    put(scattered(args, counts), 1, Add);
    const Formula average = on_floats(std::divides()) | on_integers([](Index total, Index count) {
                                return total / count - (total % count < 0 ? 1 : 0);
                            });
    return map(self.dtype, average, {target, where(counts, counts, 1)});
}

// The elements of `array` that the argument `mask` marks.
Selection masked(const Arguments& args, const Array& array) {
    require_dtype(args["mask"], "mask", ScalarType::Bool);
    const std::optional<Array> mask = args["mask"].expand(array.sizes).unsqueeze(0);
    return select_advanced(array.unsqueeze(0), {&mask, 1});
}

Array expanded_to_mask(const Arguments& args) {
    return args["self"].expand(broadcast(args["self"].sizes, args["mask"].sizes));
}

Returns masked_scatter(const Arguments& args) {
    const Array self = expanded_to_mask(args);
    const Array source = flat(source_of(args, "source"));
    Array result = full(self.dtype, self.sizes, self);
    if (computing()) {
        const Selection selection = masked(args, result);
        require(source.numel() >= selection.sizes[0],
                "the mask marks {} elements, but source has {}", selection.sizes[0],
                source.numel());
        put(selection, source.narrow(0, 0, selection.sizes[0]), Combine::Replace);
    }
    return result;
}

Returns repeat_interleave(const Arguments& args) {
    const Array given = args["repeats"];
    require_rank(given, "repeats", 1, 1);
    require(!is_floating(given.dtype), "repeats must have an integer dtype");
    if (!computing() && args.has("output_size")) {
        return empty(given.dtype, {args.integer("output_size")});
    }
    require_elements();
    const Array repeats = given.packed(ScalarType::Long);
    Index total = 0;
    for (const Index times : std::span(repeats.data<Index>(), repeats.numel())) {
        require(times >= 0 && !__builtin_add_overflow(total, times, &total),
                "an element cannot be repeated {} times", times);
    }
    require(!args.has("output_size") || args.integer("output_size") == total,
            "output_size is not the sum of repeats, {}", total);
    const Array result = empty(ScalarType::Long, {total});
    auto* next = result.data<Index>();
    for (Index i = 0; i < repeats.numel(); ++i) {
        next = std::fill_n(next, repeats.data<Index>()[i], i);
    }
    return result.to(given.dtype);
}

Returns bincount(const Arguments& args) {
    const Array self = args["self"];
    require_rank(self, "self", 1, 1);
    require(!is_floating(self.dtype) && args.integer("minlength") >= 0,
            "self must have an integer dtype, and minlength must not be negative");
    require_elements();
    const Array bins = self.packed(ScalarType::Long);
    Index length = args.integer("minlength");
    for (const Index bin : std::span(bins.data<Index>(), bins.numel())) {
        length = std::max(length, bin + 1);
    }
    ScalarType dtype = ScalarType::Long;
    if (args.has("weights") && self.numel() > 0) {
        require_sizes(args["weights"], "weights", self.sizes);
        dtype = args["weights"].dtype == ScalarType::Float ? ScalarType::Float : ScalarType::Double;
    }
    Array totals = zeros(dtype, {length});
    put(select_slices(totals, 0, bins), args.tensor_or("weights", 1), Combine::Add);
    return totals;
}

Returns histc(const Arguments& args) {
    const Array self = flat(args["self"]);
    const Index count = args.integer("bins");
    refuse_if(args.real("min") == args.real("max") || self.dtype != compute_type(self.dtype) ||
                  !is_floating(self.dtype),
              "a histogram without a range, or of other than Float and Double");
    require(count > 0 && args.real("min") < args.real("max"),
            "bins must be positive, and min less than max");
    // Elements outside the range go to one more bin.
    const auto bin_of = [](auto x, auto low, auto high, auto bins) {
        return x >= low && x <= high
                   ? std::min(std::floor((x - low) * bins / (high - low)), bins - 1)
                   : bins;
    };
    const Array bins = map(self.dtype, on_floats(bin_of), {self, args["min"], args["max"], count});
    const Array totals = zeros(ScalarType::Long, {count + 1});
    put(select_slices(totals, 0, bins.to(ScalarType::Long)), 1, Combine::Add);
    return totals.narrow(0, 0, count).to(self.dtype);
}

void define_reads(Table& table) {
    for (const std::string_view name : {"index", "_unsafe_index"}) {
        table.add(name, "self indices", [](const Arguments& args) {
            return Returns(take(select_advanced(args["self"], args.optional_tensors("indices"))));
        });
    }
    table.add("index_select", "self dim index", index_select);
    table.add("gather", "self dim index sparse_grad=False", [](const Arguments& args) {
        return Returns(gather(args["self"], args.integer("dim"), args["index"]));
    });
    table.add("take", "self index", [](const Arguments& args) {
        return Returns(take(select_slices(flat(args["self"]), 0, args["index"], true)));
    });
    table.add("masked_select", "self mask", [](const Arguments& args) {
        return Returns(take(masked(args, expanded_to_mask(args))));
    });
    table.add("nonzero", "self",
              [](const Arguments& args) { return Returns(nonzero(args["self"])); });
    table.add("repeat_interleave", "repeats output_size=None", repeat_interleave);
}

}  // namespace

void define_indexing(Table& table) {
    define_reads(table);
    for (const std::string_view name : {"index_put", "_index_put_impl", "_unsafe_index_put"}) {
        table.add(name, "self indices values accumulate=False unsafe=False", index_put);
    }
    table.add("index_copy", "self dim index source", [](const Arguments& args) {
        return Returns(update_slices(args, source_of(args, "source"), Combine::Replace));
    });
    table.add("index_add", "self dim index source alpha=1", [](const Arguments& args) {
        return Returns(
            update_slices(args, source_of(args, "source") * args["alpha"], Combine::Add));
    });
    table.add("index_fill", "self dim index value", index_fill);
    table.add("scatter", "self dim index src reduce=None", scatter);
    table.add("scatter", "self dim index value reduce=None", scatter);
    table.add("scatter_add", "self dim index src",
              [](const Arguments& args) { return Returns(scatter_with(args, Combine::Add)); });
    table.add("scatter_reduce", "self dim index src reduce include_self=True", scatter_reduce);
    table.add("bincount", "self weights=None minlength=0", bincount);
    table.add("histc", "self bins=100 min=0 max=0", histc).limits =
        "Float and Double only, with min and max";
    table.add("masked_scatter", "self mask source", masked_scatter);
}

}  // namespace traceglass::kernels
