// Products of matrices and vectors.
#include "core/kernels/array/gemm.h"
#include "core/kernels/array/shapes.h"
#include "core/kernels/operators/families.h"
#include "core/kernels/operators/pointwise.h"
#include "core/kernels/operators/reductions.h"

namespace traceglass::kernels {
namespace {

// The last two tensors of a signature, with the ranks that the operator wants of them.
struct Factors {
    Array left;
    Array right;

    Factors(const Arguments& args, std::size_t first, Index left_rank, Index right_rank)
        : left(args.at(first)), right(args.at(first + 1)) {
        const std::string_view right_name = args.parameters()[first + 1].name;
        require_rank(left, args.parameters()[first].name, left_rank, left_rank);
        require_rank(right, right_name, right_rank, right_rank);
        require_dtype(right, right_name, left.dtype);
        require(left.dtype != ScalarType::Bool, "it is not defined for the dtype Bool");
        require(left_rank < 3 || left.sizes[0] == right.sizes[0],
                "the batches have {} and {} matrices", left.sizes[0], right.sizes[0]);
    }

    Array product() const {
        if (right.rank() > 1) {
            return matmul(left, right);
        }
        const Array column =
            matmul(left.rank() == 1 ? left.unsqueeze(0) : left, right.unsqueeze(1));
        return column.reshape(part(left.sizes, 0, left.rank() - 1));
    }
};

template <Index LeftRank, Index RightRank>
Returns plain_product(const Arguments& args) {
    const Factors factors(args, 0, LeftRank, RightRank);
    return factors.product().to(factors.left.dtype);
}

// `beta * self + alpha * product`, where a beta of 0 also drops the NaN in `self`.
Array scaled_sum(const Arguments& args, const Array& product) {
    const Array self = args["self"];
    const auto blend = [](auto term, auto start, auto alpha, auto beta) {
        return alpha * term + (beta == 0 ? 0 : beta * start);
    };
    return map(self.dtype, on_numbers(blend),
               {product, self.expand(product.sizes), args["alpha"], args["beta"]});
}

template <Index LeftRank, Index RightRank>
Returns added_product(const Arguments& args) {
    const Factors factors(args, 1, LeftRank, RightRank);
    const Array self = args.at(0);
    require_dtype(self, "self", factors.left.dtype);
    if (RightRank > 1 && args.real("alpha") == 1 && args.real("beta") == 1) {
        return matmul(factors.left, factors.right, self).to(self.dtype);
    }
    return scaled_sum(args, factors.product());
}

Returns addbmm(const Arguments& args) {
    const Array product = sum(Factors(args, 1, 3, 3).product(), {0}, false);
    refuse_if(args.in_place() && args["self"].sizes != product.sizes, "resizing self in place");
    return scaled_sum(args, product);
}

// The distance from each row of one matrix to each row of another.
Returns euclidean_distances(const Arguments& args) {
    require_floating(args["x1"], "x1");
    require_dtype(args["x2"], "x2", args["x1"].dtype);
    const Array first = widened(args["x1"]);
    const Array second = widened(args["x2"]).transpose();
    const auto distance = [](auto product, auto a, auto b) {
        return std::sqrt(maximum(a + b - 2 * product, {}));
    };
    return map(args["x1"].dtype, on_floats(distance),
               {matmul(first, second), sum(first * first, {-1}), sum(second * second, {-2})});
}

// The layer of a mixture of experts: consecutive rows, up to each of `offs`, meet one matrix each.
Returns grouped_product(const Arguments& args) {
    const Array rows = args["self"];
    const Array matrices = args["mat2"];
    refuse_if(rows.rank() != 2 || matrices.rank() != 3 || args.has("bias") || args.has("out_dtype"),
              "this form of a grouped product");
    require_dtype(matrices, "mat2", rows.dtype);
    require_sizes(args["offs"], "offs", {matrices.size(0)});
    Array result = zeros(rows.dtype, {rows.size(0), matrices.size(2)});
    for (Index group = 0, start = 0; group < matrices.size(0); ++group) {
        const Index length = computing() ? args["offs"].select(0, group).integer() - start : 0;
        assign(result.narrow(0, start, length),
               matmul(rows.narrow(0, start, length), matrices.select(0, group)));
        start += length;
    }
    return result;
}

}  // namespace

void define_products(Table& table) {
    table.add("mm", "self mat2", plain_product<2, 2>);
    table.add("bmm", "self mat2", plain_product<3, 3>);
    table.add("mv", "self vec", plain_product<2, 1>);
    table.add("dot", "self tensor", plain_product<1, 1>);
    table.add("vdot", "self other", plain_product<1, 1>);
    table.add("addmm", "self mat1 mat2 beta=1 alpha=1", added_product<2, 2>);
    table.add("baddbmm", "self batch1 batch2 beta=1 alpha=1", added_product<3, 3>);
    table.add("addmv", "self mat vec beta=1 alpha=1", added_product<2, 1>);
    table.add("_euclidean_dist", "x1 x2", euclidean_distances);
    table.add("_grouped_mm", "self mat2 offs=None bias=None out_dtype=None", grouped_product)
        .limits = "a matrix with a batch of matrices only, without bias or out_dtype";
    table.add("addbmm", "self batch1 batch2 beta=1 alpha=1", addbmm).limits =
        "no resizing in place";
}

}  // namespace traceglass::kernels
