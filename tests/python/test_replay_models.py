"""Real architectures, small and with random weights, replay on new inputs as PyTorch runs them."""

import copy

import numpy as np
import pytest
import torch
import transformers as hf

import traceglass

VOCABULARY = 99
ENCODER = {
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
}
SPECIAL_TOKENS = {"pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}


def image():
    return {"pixel_values": torch.randn(2, 3, 32, 32)}


def tokens(length=9):
    return torch.randint(3, VOCABULARY, (2, length))


def padded_text():
    mask = torch.ones(2, 9, dtype=torch.long)
    mask[1, torch.randint(3, 9, ()) :] = 0
    return {"input_ids": tokens(), "attention_mask": mask}


def sequence(name):
    return lambda: {name: torch.randn(2, 7, 16)}


def gpt2(**options):
    config = hf.GPT2Config(
        vocab_size=VOCABULARY, n_embd=32, n_layer=2, n_head=4, **SPECIAL_TOKENS, **options
    )
    return hf.GPT2LMHeadModel(config)


def resnet():
    config = hf.ResNetConfig(embedding_size=8, hidden_sizes=[16, 32], depths=[2, 1])
    return hf.ResNetForImageClassification(config)


def llama():
    return hf.LlamaForCausalLM(
        hf.LlamaConfig(vocab_size=VOCABULARY, num_key_value_heads=2, **ENCODER)
    )


def whisper():
    config = hf.WhisperConfig(
        vocab_size=VOCABULARY,
        num_mel_bins=8,
        d_model=24,
        encoder_layers=2,
        decoder_layers=2,
        encoder_ffn_dim=32,
        decoder_ffn_dim=32,
        max_source_positions=10,
        decoder_start_token_id=1,
        **SPECIAL_TOKENS,
    )
    return hf.WhisperForConditionalGeneration(config)


MODELS = {
    "resnet": (resnet, image),
    "convnext": (
        lambda: hf.ConvNextForImageClassification(
            hf.ConvNextConfig(
                num_stages=2, hidden_sizes=[8, 16], depths=[1, 2], layer_scale_init_value=0.5
            )
        ),
        image,
    ),
    "vit": (
        lambda: hf.ViTForImageClassification(hf.ViTConfig(image_size=32, patch_size=8, **ENCODER)),
        image,
    ),
    "bert": (lambda: hf.BertModel(hf.BertConfig(vocab_size=VOCABULARY, **ENCODER)), padded_text),
    "gpt2": (gpt2, padded_text),
    "llama": (llama, padded_text),
    "t5": (
        lambda: hf.T5ForConditionalGeneration(
            hf.T5Config(
                vocab_size=VOCABULARY, d_model=32, d_kv=8, d_ff=48, num_layers=2, num_heads=4
            )
        ),
        lambda: {**padded_text(), "decoder_input_ids": tokens(5)},
    ),
    "whisper": (
        whisper,
        lambda: {"input_features": torch.randn(2, 8, 20), "decoder_input_ids": tokens(5)},
    ),
    "lstm": (
        lambda: torch.nn.LSTM(16, 128, num_layers=2, bidirectional=True, batch_first=True),
        sequence("input"),
    ),
    "narrow lstm": (lambda: torch.nn.LSTM(16, 12, bias=False), sequence("input")),
    "gru": (lambda: torch.nn.GRU(16, 12), sequence("input")),
    "fused transformer": (
        lambda: torch.nn.TransformerEncoderLayer(16, 2, 24, batch_first=True),
        sequence("src"),
    ),
    "transposed convolution": (
        lambda: torch.nn.Sequential(
            torch.nn.ConvTranspose1d(7, 4, 4, stride=2),
            torch.nn.Upsample(scale_factor=1.5, mode="linear"),
        ),
        sequence("input"),
    ),
}


def assert_all_computed(replay):
    assert (replay.reused, replay.unavailable) == (0, 0), replay
    assert (replay.mismatches, replay.broken) == ([], []), replay


def assert_matches(replay, run, tolerance=1e-4):
    """Compare with what PyTorch returned in `run`, a trace, the tensors of a cache included."""
    assert replay.outputs
    for ours, output in zip(replay.outputs, run.outputs, strict=True):
        theirs = run.value(output.path).numpy()
        atol = tolerance * np.abs(theirs).max()
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=atol, err_msg=output.path)


@pytest.mark.parametrize("gradients", [False, True], ids=["no_grad", "grad"])
@pytest.mark.parametrize("name", MODELS)
def test_a_model_replays_on_new_inputs(name, gradients):
    make_model, make_inputs = MODELS[name]
    model = make_model().eval()
    new_inputs = make_inputs()
    with torch.set_grad_enabled(gradients):
        trace = traceglass.record(model, (), make_inputs())
        expected = traceglass.record(model, (), new_inputs)

    as_recorded = trace.replay()
    assert_all_computed(as_recorded)
    assert_matches(as_recorded, trace)
    changed = trace.replay(new_inputs)
    assert_all_computed(changed)
    assert_matches(changed, expected)
    assert not np.allclose(changed.outputs[0], as_recorded.outputs[0], rtol=1e-3, atol=0)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.float64])
def test_a_model_replays_in_other_dtypes(dtype):
    model = llama().to(dtype).eval()
    trace = traceglass.record(model, (tokens(),))
    new_tokens = tokens()
    assert_all_computed(trace.replay())
    assert_matches(
        trace.replay({"input_ids": new_tokens}), traceglass.record(model, (new_tokens,)), 3e-2
    )


def training_step(model, make_optimizer):
    optimizer = make_optimizer(model.parameters())

    def step(x, labels):
        loss = model(x, labels=labels).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 0.5)
        optimizer.step()
        return loss, *model.parameters(), *model.buffers()

    return step


def adamw(parameters, foreach=False):
    # A larger epsilon keeps the rounding of a gradient near 0 from deciding the sign of a step.
    return torch.optim.AdamW(parameters, lr=0.1, eps=1e-3, foreach=foreach)


def gpt2_without_dropout():
    return gpt2(resid_pdrop=0.0, embd_pdrop=0.0, attn_pdrop=0.0)


def text_batch():
    return {"x": tokens(), "labels": tokens()}


TRAINING = {
    "gpt2": (gpt2_without_dropout, text_batch, adamw),
    "gpt2, foreach": (gpt2_without_dropout, text_batch, lambda p: adamw(p, foreach=True)),
    "llama": (llama, text_batch, adamw),
    "resnet": (
        resnet,
        lambda: {"x": torch.randn(4, 3, 32, 32), "labels": torch.randint(2, (4,))},
        lambda parameters: torch.optim.SGD(parameters, lr=0.1, momentum=0.9),
    ),
}


@pytest.mark.parametrize("name", TRAINING)
def test_a_training_step_replays_on_a_new_batch(name):
    make_model, make_batch, make_optimizer = TRAINING[name]
    model = make_model().train()
    new_batch = make_batch()
    expected = traceglass.record(training_step(copy.deepcopy(model), make_optimizer), (), new_batch)
    trace = traceglass.record(training_step(model, make_optimizer), (), make_batch())

    assert_all_computed(trace.replay())
    changed = trace.replay(new_batch)
    assert_all_computed(changed)
    assert_matches(changed, expected, 1e-3)


def test_a_training_step_with_dropout_reuses_only_its_draws():
    model = gpt2().train()
    batch, new_batch = text_batch(), text_batch()
    twin = copy.deepcopy(model)
    torch.manual_seed(1)
    expected = traceglass.record(training_step(twin, adamw), (), new_batch)
    torch.manual_seed(1)
    trace = traceglass.record(training_step(model, adamw), (), batch)

    changed = trace.replay(new_batch)
    assert changed.unavailable == 0
    assert changed.reused == sum(step.op == "aten::bernoulli_" for step in trace.steps) > 0
    assert_matches(changed, expected, 1e-3)
