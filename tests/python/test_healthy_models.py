"""Healthy models raise no false alarm, and give the results of a plain run."""

import pytest
import torch
import transformers as hf

import traceglass

SMALL = {
    "hidden_size": 16,
    "intermediate_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
}
DECODER = {**SMALL, "num_key_value_heads": 1, "vocab_size": 50}


def image():
    return {"pixel_values": torch.randn(1, 3, 32, 32)}


def text():
    return {"input_ids": torch.randint(3, 50, (2, 6))}


def whisper():
    sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 32}
    config = hf.WhisperConfig(
        **{f"{side}_{name}": n for side in ("encoder", "decoder") for name, n in sizes.items()},
        **dict.fromkeys(("pad_token_id", "bos_token_id", "eos_token_id"), 0),
        decoder_start_token_id=1,
        vocab_size=50,
        d_model=16,
        num_mel_bins=4,
        max_source_positions=5,
    )
    inputs = {"input_features": torch.randn(2, 4, 10), "decoder_input_ids": text()["input_ids"]}
    return hf.WhisperModel(config), inputs


MODELS = {
    "resnet": lambda: (hf.ResNetModel(hf.ResNetConfig(depths=[1], hidden_sizes=[16])), image()),
    "vit": lambda: (hf.ViTModel(hf.ViTConfig(**SMALL, image_size=32)), image()),
    "bert": lambda: (hf.BertModel(hf.BertConfig(**SMALL, vocab_size=50)), text()),
    "gpt2": lambda: (
        hf.GPT2LMHeadModel(hf.GPT2Config(n_layer=2, n_head=2, n_embd=16, vocab_size=50)),
        text(),
    ),
    "llama": lambda: (hf.LlamaForCausalLM(hf.LlamaConfig(**DECODER)), text()),
    "mistral": lambda: (
        hf.MistralForCausalLM(hf.MistralConfig(**DECODER, sliding_window=4)),
        text(),
    ),
    "t5": lambda: (
        hf.T5Model(
            hf.T5Config(vocab_size=50, d_model=16, d_kv=8, d_ff=32, num_layers=1, num_heads=2)
        ),
        {**text(), "decoder_input_ids": text()["input_ids"]},
    ),
    "whisper": whisper,
}


def faults(trace):
    return [finding for finding in trace.findings if finding.severity != "note"]


@pytest.mark.parametrize("context", [torch.enable_grad, torch.no_grad, torch.inference_mode])
@pytest.mark.parametrize("name", MODELS)
def test_a_healthy_model_is_clean(name, context):
    model, inputs = MODELS[name]()
    with context():
        plain, trace = model.eval()(**inputs), traceglass.record(model, (), inputs)

    assert torch.equal(trace.result[0], plain[0])
    assert faults(trace) == []


def test_a_static_cache_is_no_dead_output():
    model, inputs = MODELS["llama"]()
    with torch.no_grad():
        cache = hf.StaticCache(model.config, max_cache_len=8)
        trace = traceglass.record(model.eval(), (), {**inputs, "cache": cache})

    assert [output.depends for output in trace.outputs] == ["input"] * 5


def test_a_real_branch_in_a_library_is_one_finding_with_the_users_line(line_of):
    model, inputs = MODELS["gpt2"]()
    model.eval()

    def generate(input_ids):
        return model.generate(input_ids, max_new_tokens=4, pad_token_id=0)  # calls

    trace = traceglass.record(generate, inputs["input_ids"])

    assert torch.equal(trace.result, generate(**inputs))
    assert {finding.kind for finding in faults(trace)} == {"data-dependent-branch"}
    lines = [(finding.file, finding.line) for finding in faults(trace)]
    assert len(set(lines)) == len(lines)
    assert max(finding.count for finding in faults(trace)) == 4
    assert str(trace).count(f"generate at {__file__}:{line_of('calls')}\n") == len(lines)
