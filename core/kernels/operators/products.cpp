// Products of matrices and vectors.
#include "core/kernels/array/elementwise.h"
#include "core/kernels/array/gemm.h"
#include "core/kernels/array/shapes.h"
#include "core/kernels/operators/families.h"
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
    Array result = factors.product();
    return result.dtype == factors.left.dtype ? std::move(result) : result.to(factors.left.dtype);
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
    return scaled_sum(args, sum(Factors(args, 1, 3, 3).product(), {0}, false));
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
    table.add("addbmm", "self batch1 batch2 beta=1 alpha=1", addbmm);
}

}  // namespace traceglass::kernels
