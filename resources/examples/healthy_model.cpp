// Records a small transformer with nothing wrong in it.
#include <iostream>

#include "resources/examples/modules.h"

using namespace example;

struct Classifier {
    Weights weights;
    Block first{weights, "block1", 16};
    Block second{weights, "block2", 16};
    Linear head{weights, "head", 16, 5};

    Tensor forward(const Tensor& tokens) const {
        const Tensor hidden = second.forward(first.forward(tokens));
        const Tensor pooled = mean(hidden, 1);
        return softmax(head.forward(pooled), -1);
    }
};

int main(int argc, char** argv) try {
    const Classifier model;
    const Tensor tokens = randn({4, 8, 16});

    Recording recording(argc > 1 ? argv[1] : "healthy_model.tgtrace", {.title = "Classifier"});
    recording.parameters(model.weights);
    recording.input(tokens, "tokens");
    recording.output(model.forward(tokens), "probabilities");
    recording.finish();

    std::cout << "Recorded " << recording.path().string() << '\n';
} catch (const Error& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 2;
}
