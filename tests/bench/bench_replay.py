"""Replay on the embedded engine beside a plain run in PyTorch, and its peak memory."""

import json
import statistics
import subprocess
import sys
import time

import torch
import transformers
from measure import Row
from workloads import FirstOutput, gpt2, small_steps

import traceglass

ROUNDS = 5

# Linux starts a child's peak at that of its parent, so a small process stands in between.
PRINT_PEAK_KILOBYTES = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class WithDecoder(FirstOutput):
    def forward(self, x):
        return self.model(x, decoder_input_ids=torch.arange(16)[None], use_cache=False)[0]


def on_image(model):
    return FirstOutput(model), (torch.randn(1, 3, 224, 224),)


def on_tokens(model, wrapper=FirstOutput):
    return wrapper(model), (torch.randint(8000, (1, 64)),)


def bert():
    return on_tokens(transformers.BertModel(transformers.BertConfig()))


def resnet50():
    config = transformers.ResNetConfig(num_labels=1000)
    return on_image(transformers.ResNetForImageClassification(config))


def convnext():
    return on_image(transformers.ConvNextForImageClassification(transformers.ConvNextConfig()))


def vit():
    return on_image(transformers.ViTModel(transformers.ViTConfig()))


def llama():
    config = transformers.LlamaConfig(
        vocab_size=8000,
        hidden_size=1024,
        intermediate_size=2816,
        num_hidden_layers=4,
        num_attention_heads=16,
        num_key_value_heads=4,
        use_cache=False,
    )
    return on_tokens(transformers.LlamaForCausalLM(config))


def t5():
    return on_tokens(transformers.T5ForConditionalGeneration(transformers.T5Config()), WithDecoder)


def whisper():
    model = transformers.WhisperForConditionalGeneration(transformers.WhisperConfig())
    return WithDecoder(model), (torch.randn(1, 80, 3000),)


def lstm():
    model = torch.nn.LSTM(256, 512, num_layers=2, bidirectional=True, batch_first=True)
    return FirstOutput(model), (torch.randn(4, 64, 256),)


# With the most that a replay may take, as a multiple of PyTorch's time.
WORKLOADS = [
    ("GPT-2 small, 64 tokens", gpt2, 1.25),
    ("BERT base, 64 tokens", bert, 1.25),
    ("ResNet-50", resnet50, 1.5),
    ("5,000 steps on 16×16", small_steps, 0.5),
    ("ConvNeXt tiny", convnext, None),
    ("ViT base", vit, None),
    ("Llama, 4 layers of 1,024, 64 tokens", llama, None),
    ("T5 small, 64 + 16 tokens", t5, None),
    ("Whisper tiny, 30 s", whisper, None),
    ("LSTM, 2 layers of 2×512, 4×64 steps", lstm, None),
]


def median_times(fn, args, command, threads):
    """Return the `seconds` of the replay and PyTorch's time, taken in turns."""
    torch.set_num_threads(threads)
    ours, theirs = [], []
    for _ in range(ROUNDS):
        # Exit status 0 means that every step was available and matched the recording.
        done = subprocess.run(
            [*command, "--json", f"--threads={threads}"], check=True, capture_output=True
        )
        ours.append(json.loads(done.stdout)["seconds"])
        fn(*args)
        start = time.perf_counter()
        fn(*args)
        theirs.append(time.perf_counter() - start)
    return statistics.median(ours), statistics.median(theirs)


def memory_row(work, model, command):
    peak = subprocess.check_output([sys.executable, "-c", PRINT_PEAK_KILOBYTES, *command])
    weights = sum(parameter.nbytes for parameter in model.parameters()) / 1e6
    ours = int(peak) * 1024 / 1e6
    return Row(f"Peak memory of replay: {work}", ours, weights + 100, "weights + 100 MB", 1, "MB")


@torch.no_grad()
def rows(programs):
    default_threads = torch.get_num_threads()
    for work, make, target in WORKLOADS:
        fn, args = make()
        trace = traceglass.record(fn, args, path="replay.tgtrace")
        command = [programs / "traceglass", "replay", trace.path]
        for threads in (1, 2):
            ours, theirs = median_times(fn, args, command, threads)
            label = f"Replay: {work}, {threads} thread{'s' * (threads > 1)}"
            yield Row(label, ours, theirs, "PyTorch", target)
        if target is not None and isinstance(fn, torch.nn.Module):
            yield memory_row(work, fn, command)
    torch.set_num_threads(default_threads)
