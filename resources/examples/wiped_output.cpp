// Records a model with a bug: one of its three outputs is the same for every input.
#include <iostream>

#include "resources/examples/modules.h"

using namespace example;

struct Prediction {
    Tensor logits;
    Tensor pooled;
    Tensor scores;
};

struct Ranker {
    Weights weights;
    Block encoder{weights, "encoder", 16};
    Linear classifier{weights, "classifier", 16, 5};
    Linear scorer{weights, "scorer", 16, 3};

    Prediction forward(const Tensor& tokens) const {
        const Tensor pooled = mean(encoder.forward(tokens), 1);
        const Tensor logits = classifier.forward(pooled);
        const Tensor scores = sigmoid(scorer.forward(pooled));

        // The bug: this was meant to clear a scratch buffer.
        zeros({4, 3}, {.out = scores});

        return {logits, pooled, scores};
    }
};

int main(int argc, char** argv) try {
    const Ranker model;
    const Tensor tokens = randn({4, 8, 16});

    Recording recording(argc > 1 ? argv[1] : "wiped_output.tgtrace", {.title = "Ranker"});
    recording.parameters(model.weights);
    recording.input(tokens, "tokens");
    const Prediction prediction = model.forward(tokens);
    recording.output(prediction.logits, "logits");
    recording.output(prediction.pooled, "pooled");
    recording.output(prediction.scores, "scores");
    recording.finish();

    std::cout << "Recorded " << recording.path().string() << '\n';
} catch (const Error& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 2;
}
