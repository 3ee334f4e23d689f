// Scaled dot-product attention, and the fused layers of `torch.nn.Transformer`.
#include <algorithm>

#include "core/kernels/array/gemm.h"
#include "core/kernels/array/shapes.h"
#include "core/kernels/operators/copies.h"
#include "core/kernels/operators/families.h"
#include "core/kernels/operators/normalization.h"
#include "core/kernels/operators/pointwise.h"
#include "core/kernels/operators/reductions.h"
#include "core/kernels/operators/softmax.h"

namespace traceglass::kernels {
namespace {

// Queries are taken this many at a time, so that their scores stay in the cache.
constexpr Index kQueryBlock = 192;

Array with_dense_rows(const Array& array, ScalarType type) {
    return array.dtype == type && array.strides.back() == 1 ? array : array.packed(type);
}

// Checked operands in the compute type, each with the sizes batch, heads, positions, features.
struct Attention {
    Array query;
    Array key;
    Array value;
    std::optional<Array> mask;  // Added to the scores.
    double scale;
    bool causal;

    explicit Attention(const Arguments& args)
        : query(args["query"]),
          key(args["key"]),
          value(args["value"]),
          causal(args.flag("is_causal")) {
        refuse_if(args.real("dropout_p") != 0, "dropout within attention");
        require_floating(query, "query");
        require_rank(query, "query", 4, 4);
        require_dtype(key, "key", query.dtype);
        require_dtype(value, "value", query.dtype);
        require_sizes(key, "key", {query.size(0), key.size(1), key.size(2), query.size(3)});
        require_sizes(value, "value", replaced(key.sizes, 3, value.size(3)));
        require(key.size(1) > 0 && query.size(1) % key.size(1) == 0,
                "{} query heads cannot share {} key heads", query.size(1), key.size(1));
        scale = args.has("scale") ? args.real("scale") : 1 / std::sqrt(query.size(3));
        query = widened(query);
        if (args.has("attn_mask") || args.has("attn_bias")) {
            const Array given = args[args.has("attn_mask") ? "attn_mask" : "attn_bias"];
            require_floating(given, "the mask");
            require_rank(given, "the mask", 1, 4);
            mask = with_dense_rows(given.expand(replaced(given.sizes, given.axis(-1), key.size(2))),
                                   query.dtype)
                       .expand(replaced(query.sizes, 3, key.size(2)));
        }
    }

    Dims output_sizes() const { return replaced(query.sizes, 3, value.size(3)); }
    Index heads_per_key() const { return query.size(1) / key.size(1); }
};

Matrix head_of(const Array& array, Index sample, Index head) {
    Matrix matrix = matrix_of(array);
    matrix.data +=
        (sample * array.strides[0] + head * array.strides[1]) * element_size(array.dtype);
    return matrix;
}

// Computes the rows from `first` of one head, as many as `room` has for their scores.
template <typename T>
void attend(const Attention& call, const Array& output, const Array& log_totals, const Matrix& room,
            Index sample, Index head, Index first) {
    const Index count = std::min(room.rows, call.query.size(2) - first);
    const Index keys = call.causal ? std::min(room.columns, first + count) : room.columns;
    const Index features = call.query.size(3);
    const Index shared = head / call.heads_per_key();
    const Matrix scores = room.block(0, 0, count, keys);
    multiply(scores, head_of(call.query, sample, head).block(first, 0, count, features),
             head_of(call.key, sample, shared).block(0, 0, keys, features).transposed(), false);
    const Matrix totals = head_of(log_totals, sample, head);
    const auto scale = static_cast<T>(call.scale);
    for (Index i = 0; i < count; ++i) {
        T* const row = scores.row<T>(i);
        const Index seen = call.causal ? std::min(keys, first + i + 1) : keys;
        if (call.mask) {
            std::transform(row, row + seen, head_of(*call.mask, sample, head).row<T>(first + i),
                           row, [=](T score, T bias) { return score * scale + bias; });
        } else {
            std::transform(row, row + seen, row, [=](T score) { return score * scale; });
        }
        *totals.row<T>(first + i) = softmax_line(row, row, seen, Softmax::Safe);
        std::fill(row + seen, row + keys, 0);
    }
    const Index width = call.value.size(3);
    multiply(head_of(output, sample, head).block(first, 0, count, width), scores,
             head_of(call.value, sample, shared).block(0, 0, keys, width), false);
}

Returns attention(const Arguments& args) {
    const Attention call(args);
    const Array& query = call.query;
    const Array output = with_dense_rows(
        allocate(window_like(query.dtype, call.output_sizes(), std::array{&query})), query.dtype);
    const Array log_totals =
        empty(query.dtype, {query.size(0), query.size(2), query.size(1), 1}).transpose(1, 2);
    const Index heads = query.size(1);
    const Index rows = std::min(kQueryBlock, query.size(2));
    const Index blocks = ceil_div(query.size(2), kQueryBlock);
    const auto attend_blocks = [&](Index begin, Index end) {
        const Array scores = empty(query.dtype, {rows, call.key.size(2)});
        with_floating_type(query.dtype, [&]<typename T>(T) {
            for (Index i = begin; i < end; ++i) {
                attend<T>(call, output, log_totals, matrix_of(scores), i / blocks / heads,
                          i / blocks % heads, i % blocks * kQueryBlock);
            }
        });
    };
    parallel_ranges(query.size(0) * heads * blocks,
                    rows * call.key.size(2) * (4 + query.size(3) / 8), attend_blocks);
    return {output.to(args["query"].dtype), log_totals.select(3, 0)};
}

Returns attention_output(const Arguments& args) {
    return attention(args).arrays.front();
}

Returns flash_attention_output(const Arguments& args) {
    // This kernel alone aligns its causal mask with the last key, and not with the first.
    refuse_if(args.flag("is_causal") && args["query"].size(-2) != args["key"].size(-2),
              "causal flash attention with unequal lengths");
    return attention_output(args);
}

Returns attention_backward(const Arguments& args) {
    const Attention call(args);
    require_sizes(args["grad_out"], "grad_out", call.output_sizes());
    require_sizes(args["out"], "out", call.output_sizes());
    // The heads that share a key get a dimension of their own.
    const auto grouped = [&](const Array& array) {
        return array.reshape({array.size(0), call.key.size(1), array.size(1) / call.key.size(1),
                              array.size(2), array.size(3)});
    };
    const ScalarType type = call.query.dtype;
    const Array query = grouped(call.query);
    const Array key = grouped(call.key);
    const Array gradient = grouped(args["grad_out"].to(type));
    Array scores = matmul(query, key.transpose()) * call.scale;
    if (call.mask) {
        scores = scores + grouped(*call.mask);
    }
    if (call.causal) {
        scores = where(lower_triangle(query.size(3), key.size(3), 0), scores, -HUGE_VAL);
    }
    const Array weights = softmax(scores, -1, Softmax::Safe);
    const Array of_scores = map(type, on_floats([](auto weight, auto g, auto mean, auto scale) {
                                    return weight * (g - mean) * scale;
                                }),
                                {weights, matmul(gradient, grouped(call.value).transpose()),
                                 sum(gradient * grouped(args["out"]), {-1}), call.scale});
    const auto finish = [&](const Array& result) {
        return result.transpose(1, 2).packed(args["query"].dtype).transpose(1, 2);
    };
    return {finish(matmul(of_scores, key).reshape(call.query.sizes)),
            finish(sum(matmul(of_scores.transpose(), query), {2}, false)),
            finish(sum(matmul(weights.transpose(), gradient), {2}, false))};
}

Array project(const Arguments& args, const Array& input, std::string_view weight,
              std::string_view bias) {
    require_dtype(args[weight], weight, args.at(0).dtype);
    return linear(input, args[weight], args[bias]);
}

// The output of a multi-head attention, and the weights of each head.
std::pair<Array, Array> multi_head(const Arguments& args, const std::array<Array, 3>& inputs,
                                   Index heads) {
    const Index width = args.integer("embed_dim");
    require(heads > 0 && width > 0 && width % heads == 0, "{} features do not make {} equal heads",
            width, heads);
    require_floating(args.at(0), "the input");
    require_dtype(args["qkv_weight"], "qkv_weight", args.at(0).dtype);
    require_sizes(args["qkv_weight"], "qkv_weight", {3 * width, width});
    const Index batch = inputs[0].size(0);
    const Index length = inputs[0].size(1);
    const auto split = [&](Index i) {
        require_sizes(inputs[i], "the input", {batch, length, width});
        return linear(inputs[i].to(compute_type(args.at(0).dtype)),
                      args["qkv_weight"].narrow(0, i * width, width),
                      args["qkv_bias"].narrow(0, i * width, width))
            .reshape({batch, length, heads, width / heads})
            .transpose(1, 2);
    };
    Array scores = matmul(split(0) * (1 / std::sqrt(width / heads)), split(1).transpose());
    if (args.has("mask")) {
        const bool hides_keys =
            args["mask"].rank() == 2 && args.has("mask_type") && args.integer("mask_type") == 1;
        const Array mask = hides_keys ? args["mask"].unsqueeze(1).unsqueeze(1) : args["mask"];
        scores = where(mask.expand(scores.sizes), full(scores.dtype, {}, -HUGE_VAL), scores);
    }
    const Array weights = softmax(scores, -1, Softmax::Plain);
    const Array joined_heads =
        matmul(weights, split(2)).transpose(1, 2).reshape({batch, length, width});
    return {project(args, joined_heads, "proj_weight", "proj_bias"), weights};
}

Returns multi_head_attention(const Arguments& args) {
    const ScalarType dtype = args["query"].dtype;
    const auto [output, weights] =
        multi_head(args, {args["query"], args["key"], args["value"]}, args.integer("num_head"));
    if (!args.flag("need_weights")) {
        return output.to(dtype);
    }
    return {output.to(dtype),
            (args.flag("average_attn_weights") ? mean(weights, {1}, false) : weights).to(dtype)};
}

Returns encoder_layer(const Arguments& args) {
    const auto residual = [&](const Array& x, std::string_view weight, std::string_view bias,
                              FunctionRef<Array(const Array&)> block) {
        const auto normalize = [&](const Array& input) {
            return layer_norm(input, {args.integer("embed_dim")}, args[weight], args[bias],
                              args.real("eps"))
                .output;
        };
        return args.flag("norm_first") ? block(normalize(x)) + x : normalize(block(x) + x);
    };
    const auto attend_to_itself = [&](const Array& x) {
        return multi_head(args, {x, x, x}, args.integer("num_heads")).first;
    };
    const auto feed_forward = [&](const Array& x) {
        const Array hidden = project(args, x, "ffn_weight_1", "ffn_bias_1");
        const Formula activation = args.flag("use_gelu") ? gelu_formula() : relu_formula();
        return project(args, map(hidden.dtype, activation, {hidden}), "ffn_weight_2", "ffn_bias_2");
    };
    const Array attended = residual(args["src"], "norm_weight_1", "norm_bias_1", attend_to_itself);
    return residual(attended, "norm_weight_2", "norm_bias_2", feed_forward).to(args["src"].dtype);
}

}  // namespace

void define_attention(Table& table) {
    constexpr std::string_view kLimits = "no dropout";
    table
        .add("_scaled_dot_product_flash_attention_for_cpu",
             "query key value dropout_p=0 is_causal=False attn_mask=None scale=None", attention)
        .limits = kLimits;
    table
        .add("_scaled_dot_product_flash_attention_for_cpu_backward",
             "grad_out query key value out logsumexp dropout_p is_causal attn_mask=None scale=None",
             attention_backward)
        .limits = kLimits;
    table
        .add_partial(
            "_scaled_dot_product_flash_attention",
            "query key value dropout_p=0 is_causal=False return_debug_mask=False scale=None",
            flash_attention_output)
        .limits = "no dropout; if causal, as many queries as keys";
    for (const std::string_view name :
         {"_scaled_dot_product_efficient_attention", "_scaled_dot_product_cudnn_attention"}) {
        table
            .add_partial(name,
                         "query key value attn_bias compute_log_sumexp dropout_p=0 is_causal=False "
                         "return_debug_mask=False scale=None",
                         attention_output)
            .limits = kLimits;
    }
    table.add(
        "_native_multi_head_attention",
        "query key value embed_dim num_head qkv_weight qkv_bias proj_weight proj_bias mask=None "
        "need_weights=True average_attn_weights=True mask_type=None",
        multi_head_attention);
    table.add(
        "_transformer_encoder_layer_fwd",
        "src embed_dim num_heads qkv_weight qkv_bias proj_weight proj_bias use_gelu norm_first "
        "eps norm_weight_1 norm_bias_1 norm_weight_2 norm_bias_2 ffn_weight_1 ffn_bias_1 "
        "ffn_weight_2 ffn_bias_2 mask=None mask_type=None",
        encoder_layer);
}

}  // namespace traceglass::kernels
