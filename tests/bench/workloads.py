"""The programs that are benchmarked, with random weights. Each returns `(fn, args)`."""

import torch
import transformers


class FirstOutput(torch.nn.Module):
    """A Hugging Face model with one plain tensor as its result, as `torch.jit.trace` needs."""

    def __init__(self, model):
        super().__init__()
        self.model = model.eval()

    def forward(self, x):
        return self.model(x)[0]


def resnet18():
    config = transformers.ResNetConfig(
        layer_type="basic", depths=[2, 2, 2, 2], hidden_sizes=[64, 128, 256, 512], num_labels=1000
    )
    model = transformers.ResNetForImageClassification(config)
    return FirstOutput(model), (torch.randn(1, 3, 224, 224),)


def gpt2():
    model = transformers.GPT2LMHeadModel(transformers.GPT2Config(use_cache=False))
    return FirstOutput(model), (torch.randint(50257, (1, 64)),)


def small_steps(steps=5000):
    def loop(x, w):
        for _ in range(steps // 4):
            x = torch.sin(torch.mm(x, w) * 1.5 + x)
        return x

    return loop, (torch.randn(16, 16), torch.randn(16, 16))


ALL = {
    "ResNet-18": resnet18,
    "GPT-2 small, 64 tokens": gpt2,
    "5,000 steps on 16×16": small_steps,
}
