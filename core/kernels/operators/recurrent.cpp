// The fused LSTM layer. PyTorch runs its other recurrent layers as plain steps.
#include "core/kernels/array/gemm.h"
#include "core/kernels/array/shapes.h"
#include "core/kernels/operators/families.h"
#include "core/kernels/operators/pointwise.h"

namespace traceglass::kernels {
namespace {

constexpr Index kLstmMode = 2;
constexpr Index kGates = 4;

Returns lstm_layer(const Arguments& args) {
    refuse_if(args.integer("mode") != kLstmMode || !args.integers("batch_sizes").empty(),
              "a fused recurrent layer other than an LSTM on sequences of one length");
    const Array input = args["input"];
    require_floating(input, "input");
    require_rank(input, "input", 3, 3);
    require_dtype(args["weight0"], "weight0", input.dtype);
    const ScalarType type = compute_type(input.dtype);
    const Index steps = input.size(0);
    const Index batch = input.size(1);
    const Index width = args.integer("hidden_size");
    require(width > 0, "hidden_size must be positive");
    require_sizes(args["weight0"], "weight0", {kGates * width, input.size(2)});
    require_sizes(args["weight1"], "weight1", {kGates * width, width});

    std::optional<Array> bias;
    if (args.flag("has_biases")) {
        bias = args["weight2"].to(type) + args["weight3"];
    }
    const Array from_input = linear(input, args["weight0"], bias);
    // Every step streams through the recurrent weights, which is fastest if they lie in the order
    // in which the product reads them: in narrow panels. The gates and the cell follow suit.
    constexpr Index kPanel = 64;
    const Index panel = width % kPanel == 0 ? kPanel : width;
    const Index panels = width / panel;
    const auto in_panels = [&](const Array& rows, Index count) {
        return rows.reshape({batch, count, panel}).transpose(0, 1);
    };
    const Array recurrence =
        args["weight1"].reshape({kGates * panels, panel, width}).transpose().packed(type);
    const Array output = empty(type, {steps, batch, width});
    const Array cell = full(type, {panels, batch, panel}, in_panels(args["cx_"], panels));
    Array hidden = args["hx_"].reshape({batch, width}).to(type);
    const Formula remember = on_floats(
        [](auto old, auto forget, auto admit, auto fresh) { return old * forget + admit * fresh; });
    for (Index turn = 0; turn < steps && computing(); ++turn) {
        const Index step = args.flag("reverse") ? steps - 1 - turn : turn;
        const Array gates =
            matmul(hidden, recurrence, in_panels(from_input.select(0, step), kGates * panels));
        const auto gate = [&](Index number, const Formula& activation) {
            Array slice = gates.narrow(0, number * panels, panels);
            map_into(slice, type, activation, std::array<const Array*, 1>{&slice});
            return slice;
        };
        const Array admit = gate(0, sigmoid_formula());
        const Array forget = gate(1, sigmoid_formula());
        const Array fresh = gate(2, tanh_formula());
        map_into(cell, type, remember, std::array{&cell, &forget, &admit, &fresh});
        hidden = output.select(0, step);
        assign(in_panels(hidden, panels),
               gate(3, sigmoid_formula()) * map(type, tanh_formula(), {cell}));
    }
    return {output.to(input.dtype),
            full(input.dtype, args["hx_"].sizes, hidden.reshape(args["hx_"].sizes)),
            cell.transpose(0, 1).reshape(args["cx_"].sizes).packed(input.dtype)};
}

}  // namespace

void define_recurrent(Table& table) {
    table
        .add_partial(
            "mkldnn_rnn_layer",
            "input weight0 weight1 weight2 weight3 hx_ cx_ reverse batch_sizes mode hidden_size "
            "num_layers has_biases bidirectional batch_first train",
            lstm_layer)
        .limits = "LSTM only";
}

}  // namespace traceglass::kernels
