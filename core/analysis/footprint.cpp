#include "core/analysis/footprint.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "core/ops/copies.h"
#include "core/ops/name_list.h"
#include "core/tensor/elements.h"

namespace traceglass {
namespace {

/// By dimension of the result, a position for each replaced slice. They broadcast against each
/// other.
using Positions = std::map<std::int64_t, Tensor>;

/// The numbers 0 to `sizes[dim] - 1` along `dim`, repeated along the others.
Tensor coordinates(const Dims& sizes, std::int64_t dim) {
    const Tensor row = Tensor::allocate(ScalarType::Long, {sizes[dim]});
    for (std::int64_t i = 0; i < sizes[dim]; ++i) {
        reinterpret_cast<std::int64_t*>(row.bytes())[i] = i;
    }
    Window window{.dtype = ScalarType::Long, .sizes = sizes, .strides = Dims(sizes.size(), 0)};
    window.strides[dim] = 1;
    return row.with_window(std::move(window));
}

/// Adds the positions of the true elements of `mask`, whose first dimension is `first_dim`.
void add_mask(const Tensor& mask, std::int64_t first_dim, Positions& positions) {
    const std::vector<double> flags = to_doubles(mask);
    const auto count = std::ranges::count_if(flags, [](double flag) { return flag != 0; });
    std::int64_t stride = 1;
    for (std::int64_t dim = mask.rank(); dim-- > 0; stride *= mask.sizes()[dim]) {
        const Tensor column = Tensor::allocate(ScalarType::Long, {count});
        auto* next = reinterpret_cast<std::int64_t*>(column.bytes());
        for (std::int64_t at = 0; at < std::ssize(flags); ++at) {
            if (flags[at] != 0) {
                *next++ = at / stride % mask.sizes()[dim];
            }
        }
        positions[first_dim + dim] = column;
    }
}

class PositionReader {
public:
    PositionReader(const TraceFile& file, StepId step, const Window& result)
        : file_(file), step_(step), call_(file.trace().call(step)), result_(result) {}

    std::optional<Positions> read() {
        const bool fits = call_.find("indices") != nullptr ? read_indices()
                          : call_.find("mask") != nullptr  ? read_mask()
                                                           : read_index();
        return fits ? std::optional(positions_) : std::nullopt;
    }

private:
    std::optional<Tensor> contents(const Literal& literal) const {
        const auto* slot = literal.as<Slot>();
        return slot != nullptr ? file_.read(file_.trace().operands(step_)[slot->index])
                               : std::nullopt;
    }

    bool read_indices() {
        const auto* indices = call_.find("indices")->value.as<LiteralList>();
        std::int64_t dim = 0;
        for (const Literal& entry : indices != nullptr ? *indices : LiteralList()) {
            const std::optional<Tensor> index = contents(entry);
            if (entry.is_none()) {
                ++dim;
            } else if (!index || (element_size(index->dtype()) == 1 && index->rank() == 0)) {
                return false;
            } else if (element_size(index->dtype()) == 1) {
                add_mask(*index, dim, positions_);
                dim += index->rank();
            } else {
                positions_[dim++] = *index;
            }
        }
        return dim <= result_.rank();
    }

    bool read_mask() {
        const std::optional<Tensor> mask = contents(call_.find("mask")->value);
        const auto window = mask ? expanded(mask->window(), result_.sizes) : std::nullopt;
        if (window) {
            add_mask(mask->with_window(*window), 0, positions_);
        }
        return window.has_value();
    }

    bool read_index() {
        const Argument* argument = call_.find("index");
        const std::optional<Tensor> index =
            argument != nullptr ? contents(argument->value) : std::nullopt;
        const auto dim = dim_of(call_, result_.rank());
        if (!index || !dim) {
            return false;
        }
        if (functional_name(call_.op) == "scatter" && index->rank() == result_.rank()) {
            for (std::int64_t other = 0; other < index->rank(); ++other) {
                positions_[other] = coordinates(index->sizes(), other);
            }
        }
        positions_[*dim] = *index;
        return true;
    }

    const TraceFile& file_;
    StepId step_;
    const Call& call_;
    const Window& result_;
    Positions positions_;
};

Dims broadcast_sizes(const Positions& positions) {
    Dims sizes;
    for (const auto& [dim, index] : positions) {
        sizes.insert(sizes.begin(), std::max<std::int64_t>(index.rank() - std::ssize(sizes), 0), 1);
        for (std::int64_t back = 1; back <= index.rank(); ++back) {
            const std::int64_t size = index.sizes().end()[-back];
            sizes.end()[-back] = size == 1 ? sizes.end()[-back] : size;
        }
    }
    return sizes;
}

}  // namespace

bool replaces_part(const Call& call) {
    const Argument* accumulate = call.find("accumulate");
    return has_name(
               "index_put _index_put_impl scatter index_copy index_fill masked_fill masked_scatter",
               functional_name(call.op)) &&
           call.find("reduce") == nullptr &&
           (accumulate == nullptr || accumulate->value == Literal(false));
}

bool for_each_replaced(const TraceFile& file, StepId step,
                       const std::function<void(const Window&)>& visit) {
    const Window& result = file.trace().window(file.trace().results(step).front());
    const std::optional<Positions> positions = PositionReader(file, step, result).read();
    if (!positions || positions->empty()) {
        return false;
    }
    const Dims sizes = broadcast_sizes(*positions);
    std::map<std::int64_t, std::vector<double>> columns;
    for (const auto& [dim, index] : *positions) {
        const auto window = expanded(index.window(), sizes);
        if (!window) {
            return false;
        }
        columns[dim] = to_doubles(index.with_window(*window));
    }
    for (std::size_t row = 0; row < columns.begin()->second.size(); ++row) {
        Window slice = result;
        for (const auto& [dim, column] : columns) {
            const auto size = static_cast<double>(result.sizes[dim]);
            const double position = column[row] < 0 ? column[row] + size : column[row];
            if (std::isnan(position) || position < 0 || position >= size) {
                return false;
            }
            slice = slice.narrow(dim, static_cast<std::int64_t>(position), 1);
        }
        visit(slice);
    }
    return true;
}

}  // namespace traceglass
