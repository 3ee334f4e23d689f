// The building blocks of the example models. Each call of one is a scope in the trace.
#pragma once

#include <cmath>
#include <map>
#include <string>

#include "core/engine/engine.h"

namespace example {

using namespace traceglass;

/// A model's parameters by their paths, like a state_dict.
using Weights = std::map<std::string, Tensor>;

/// `fc1` for `encoder.mlp.fc1`.
inline std::string last_name(const std::string& path) {
    return path.substr(path.rfind('.') + 1);
}

struct Linear {
    std::string name;
    Tensor weight;
    Tensor bias;

    Linear(Weights& weights, const std::string& path, int inputs, int outputs)
        : name(last_name(path)),
          weight(weights[path + ".weight"] = randn({outputs, inputs}) / std::sqrt(inputs)),
          bias(weights[path + ".bias"] = randn({outputs}) * 0.1) {}

    Tensor forward(const Tensor& x) const {
        const NamedScope scope(name, "Linear");
        return linear(x, weight, bias);
    }
};

struct Mlp {
    std::string name;
    Linear up;
    Linear down;

    Mlp(Weights& weights, const std::string& path, int width)
        : name(last_name(path)),
          up(weights, path + ".up", width, 4 * width),
          down(weights, path + ".down", 4 * width, width) {}

    Tensor forward(const Tensor& x) const {
        const NamedScope scope(name, "Mlp");
        const Tensor hidden = gelu(up.forward(x));
        return down.forward(hidden);
    }
};

struct Attention {
    std::string name;
    Linear query;
    Linear key;
    Linear value;

    Attention(Weights& weights, const std::string& path, int width)
        : name(last_name(path)),
          query(weights, path + ".query", width, width),
          key(weights, path + ".key", width, width),
          value(weights, path + ".value", width, width) {}

    Tensor forward(const Tensor& x) const {
        const NamedScope scope(name, "Attention");
        const Tensor q = query.forward(x);
        const Tensor k = key.forward(x);
        const Tensor v = value.forward(x);
        const Tensor similarity = matmul(q, transpose(k, -2, -1)) / std::sqrt(size(x, -1));
        return matmul(softmax(similarity, -1), v);
    }
};

/// A transformer block: attention and an MLP, each added to what it read.
struct Block {
    std::string name;
    Attention attention;
    Mlp mlp;

    Block(Weights& weights, const std::string& path, int width)
        : name(last_name(path)),
          attention(weights, path + ".attention", width),
          mlp(weights, path + ".mlp", width) {}

    Tensor forward(const Tensor& x) const {
        const NamedScope scope(name, "Block");
        const Tensor mixed = x + attention.forward(layer_norm(x, {size(x, -1)}));
        return mixed + mlp.forward(layer_norm(mixed, {size(x, -1)}));
    }
};

}  // namespace example
