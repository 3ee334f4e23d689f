// The families of operators. Each is a file in this folder that adds its definitions to the table.
#pragma once

#include <array>
#include <string_view>

#include "core/kernels/dispatch/table.h"

namespace traceglass::kernels {

void define_factories(Table& table);
void define_random(Table& table);
void define_views(Table& table);
void define_copies(Table& table);
void define_padding(Table& table);
void define_indexing(Table& table);
void define_embeddings(Table& table);
void define_unary(Table& table);
void define_arithmetic(Table& table);
void define_comparison(Table& table);
void define_activations(Table& table);
void define_reductions(Table& table);
void define_ordering(Table& table);
void define_products(Table& table);
void define_softmax(Table& table);
void define_normalization(Table& table);
void define_convolution(Table& table);
void define_pooling(Table& table);
void define_resampling(Table& table);
void define_attention(Table& table);
void define_recurrent(Table& table);
void define_losses(Table& table);

struct Family {
    std::string_view title;
    void (*define)(Table& table);
};

inline constexpr auto kFamilies = std::to_array<Family>({
    {"Factories", define_factories},
    {"Random numbers", define_random},
    {"Views", define_views},
    {"Copies", define_copies},
    {"Padding", define_padding},
    {"Indexing", define_indexing},
    {"Embeddings", define_embeddings},
    {"Functions of one element", define_unary},
    {"Arithmetic", define_arithmetic},
    {"Comparison and logic", define_comparison},
    {"Activations", define_activations},
    {"Reductions", define_reductions},
    {"Extremes and sorting", define_ordering},
    {"Matrix products", define_products},
    {"Softmax", define_softmax},
    {"Normalization", define_normalization},
    {"Convolution", define_convolution},
    {"Pooling", define_pooling},
    {"Resampling", define_resampling},
    {"Attention", define_attention},
    {"Recurrent layers", define_recurrent},
    {"Losses", define_losses},
});

}  // namespace traceglass::kernels
