// Looking up rows of a table, alone or in bags, and the table's gradient.
#include <algorithm>

#include "core/kernels/array/elementwise.h"
#include "core/kernels/array/shapes.h"
#include "core/kernels/operators/families.h"
#include "core/kernels/operators/gathering.h"
#include "core/kernels/operators/reductions.h"

namespace traceglass::kernels {
namespace {

Returns embedding(const Arguments& args) {
    require_rank(args["weight"], "weight", 2, 2);
    return take(select_slices(args["weight"], 0, args["indices"]));
}

Returns embedding_backward(const Arguments& args) {
    const Array gradient = args["grad_output"];
    const Array indices = args["indices"];
    const Index count = args.integer("num_weights");
    Array result = zeros(compute_type(gradient.dtype), {count, gradient.size(-1)});
    put(select_slices(result, 0, indices), gradient, Combine::Add);
    if (args.flag("scale_grad_by_freq")) {
        const Array uses = zeros(result.dtype, {count, 1});
        put(select_slices(uses, 0, indices), 1, Combine::Add);
        result = result / where(uses, uses, 1);
    }
    if (const Index padding = args.integer("padding_idx"); padding >= 0) {
        assign(result.select(0, padding), 0);
    }
    return result.to(gradient.dtype);
}

Returns embedding_bag(const Arguments& args) {
    constexpr Index kMean = 1;
    refuse_if(args.integer("mode") != 0 && args.integer("mode") != kMean,
              "a bag other than a sum or a mean");
    const Array weight = args["weight"];
    const Array indices = args["indices"];
    require_floating(weight, "weight");
    require_rank(weight, "weight", 2, 2);
    require_rank(indices, "indices", 1, 1);
    const Array offsets = args["offsets"];
    const Index bags = offsets.size(0) - (args.flag("include_last_offset") ? 1 : 0);
    const Array counted =
        map(ScalarType::Long, on_integers(std::not_equal_to()), {indices, args["padding_idx"]});
    const Array rows = take(select_slices(weight, 0, indices)).to(compute_type(weight.dtype));
    const Array terms = where(counted.unsqueeze(1),
                              rows * args.tensor_or("per_sample_weights", 1).reshape({-1, 1}), 0);
    Array result = empty(weight.dtype, {bags, weight.size(1)});
    for (Index bag = 0; bag < bags && computing(); ++bag) {
        const Index start = offsets.select(0, bag).integer();
        const Index end =
            bag + 1 < offsets.size(0) ? offsets.select(0, bag + 1).integer() : indices.numel();
        const Index count = args.integer("mode") == kMean
                                ? sum(counted.narrow(0, start, end - start)).integer()
                                : 1;
        assign(result.select(0, bag),
               sum(terms.narrow(0, start, end - start), {0}, false) / std::max<Index>(count, 1));
    }
    return result;
}

}  // namespace

void define_embeddings(Table& table) {
    table.add("embedding", "weight indices padding_idx=-1 scale_grad_by_freq=False sparse=False",
              embedding);
    table.add("embedding_dense_backward",
              "grad_output indices num_weights padding_idx scale_grad_by_freq", embedding_backward);
    for (const std::string_view name : {"_embedding_bag", "_embedding_bag_forward_only"}) {
        table
            .add_partial(name,
                         "weight indices offsets scale_grad_by_freq=False mode=0 sparse=False "
                         "per_sample_weights=None include_last_offset=False padding_idx=-1",
                         embedding_bag)
            .limits = "sum and mean only";
    }
}

}  // namespace traceglass::kernels
