"""Recording under each of PyTorch's ways to run a program changes nothing and misses nothing."""

import concurrent.futures
import copy
import io
import pickle
import threading

import pytest
import torch
from torch import nn
from torch.testing._internal.two_tensor import TwoTensor
from torch.utils._python_dispatch import _get_current_dispatch_mode

import traceglass

pytestmark = pytest.mark.filterwarnings("ignore")


def small_model():
    return nn.Sequential(
        nn.Conv2d(2, 4, 3), nn.BatchNorm2d(4), nn.Flatten(), nn.Linear(4, 2)
    ).eval()


def kinds(trace, severities=("error", "warning")):
    return [finding.kind for finding in trace.findings if finding.severity in severities]


def ops(trace):
    return [step.op for step in trace.steps]


@pytest.fixture
def image():
    return torch.randn(2, 2, 3, 3)


def test_the_fused_encoder_path_is_kept():
    layer = nn.TransformerEncoderLayer(8, 2, 16, batch_first=True)
    encoder, x = nn.TransformerEncoder(layer, 2).eval(), torch.randn(2, 4, 8)
    padding = {"src_key_padding_mask": torch.tensor([[False] * 4, [False, False, True, True]])}
    with torch.no_grad():
        plain, trace = encoder(x, **padding), traceglass.record(encoder, x, padding)

    assert torch.equal(trace.result, plain)
    assert "aten::_transformer_encoder_layer_fwd" in ops(trace)
    assert kinds(trace) == []


def test_inference_mode_gives_the_steps_of_no_grad(image):
    model = small_model()
    with torch.no_grad():
        expected = traceglass.record(model, image)
    with torch.inference_mode():
        plain, trace = model(image), traceglass.record(model, image)

    assert ops(trace) == ops(expected)
    assert torch.equal(trace.result, plain)


def test_autocast_weights_come_from_their_parameters_even_if_cached(image):
    model = small_model()
    with torch.autocast("cpu"):
        plain = model(image)
        trace = traceglass.record(lambda x: (model(x), model[3](torch.ones(4))), image)

    assert torch.equal(trace.result[0], plain)
    assert [output.depends for output in trace.outputs] == ["input", "parameter"]


@pytest.mark.parametrize("options", [{}, {"foreach": True}, {"fused": True}], ids=str)
def test_a_training_step_is_as_without_recording_and_clean(image, options):
    def trained(run):
        torch.manual_seed(1)
        model = nn.Sequential(nn.Flatten(), nn.Linear(18, 4), nn.Dropout(), nn.Linear(4, 3))
        optimizer = torch.optim.Adam(model.parameters(), **options)

        def step(x, labels):
            optimizer.zero_grad(set_to_none=False)
            loss = nn.functional.cross_entropy(model(x), labels)
            loss.backward()
            nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            return loss

        step(image, torch.tensor([0, 2]))
        return run(step, (image, torch.tensor([1, 2]))), model.state_dict()

    (plain, weights), (trace, recorded) = trained(lambda f, a: f(*a)), trained(traceglass.record)

    torch.testing.assert_close((trace.result, recorded), (plain, weights), rtol=0, atol=0)
    assert kinds(trace) == []
    assert set(kinds(trace, ["note"])) == {"mutated-state"}


def test_notes_leave_the_exit_status_alone(cli):
    def program(x):
        padded = torch.zeros(5)
        padded[1:] = nn.functional.dropout(x)
        return padded

    trace = traceglass.record(program, torch.ones(4))

    assert kinds(trace, ["note"]) == ["active-dropout", "view-write"]
    assert cli("check", trace.path).returncode == 0


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        (lambda x, i: x[i], ["escaped-value"]),
        (lambda x, i: x[:i], ["escaped-value"]),
        (lambda x, i: x + torch.zeros(i).sum(), ["escaped-value"]),
        (lambda x, i: torch.add(x, 1, alpha=i), ["escaped-value"]),
        (lambda x, i: x * torch.tensor([i, i, i]), ["escaped-value"]),
        (lambda x, i: x * i + len(str(x.data_ptr())), ["escaped-value"]),
        (lambda x, i: x * i + torch.from_dlpack(x).sum(), ["escaped-value"]),
        (lambda x, i: x * i if torch.allclose(x, x.flip(0)) else x - i, ["data-dependent-branch"]),
        (lambda x, i: x * i if 3.0 in x else x - i, ["data-dependent-branch"]),
        (
            lambda x, i: torch.func.grad(lambda v: v.sum() * v.max().item())(x) * i * x,
            ["escaped-value"],
        ),
        (lambda x, i: x * nn.functional.one_hot(i, 3), []),
        (lambda x, i: nn.RReLU().eval()(x) + nn.RReLU()(x) * i, []),
        (lambda x, i: x * torch.tensor(i), []),
        (lambda x, i: x * i + len(f"{i} {x} {x.sum():.2f} {x!r}"), []),
        (lambda x, i: torch.distributions.Normal(x, i.float()).log_prob(x), []),
        (lambda x, i: copy.deepcopy(x) * nn.Parameter(i.float()).data, []),
        (lambda x, i: x * i + len(pickle.dumps(x)) + (torch.save(x, io.BytesIO()) or 0), []),
    ],
)
def test_escapes_are_the_programs_own(program, expected):
    assert kinds(traceglass.record(program, (torch.randn(3), torch.tensor(2)))) == expected


def test_a_tensor_may_change_its_storage_and_shape():
    def program(x):
        swapped, moved, grown = torch.zeros(3), torch.zeros(1), x.clone()
        swapped.data = x * 2
        moved.set_(x + 1).unsqueeze_(0)
        grown.resize_(6)[3:] = 7
        return swapped, moved, grown[:3], grown[3:]

    trace = traceglass.record(program, torch.arange(3.0))

    assert [output.depends for output in trace.outputs] == ["input", "input", "input", "constant"]
    held = [trace.value(output.path).numpy().tolist() for output in trace.outputs]
    assert held == [[0, 2, 4], [[1, 2, 3]], [0, 1, 2], [7, 7, 7]]


def test_recording_leaves_storages_resizable_and_tensors_swappable():
    def program(x):
        a, b = x + 1, x + 2
        torch.utils.swap_tensors(a, b)
        return a.resize_(100)[:2]

    assert traceglass.record(program, torch.zeros(2)).value("out").numpy().tolist() == [2, 2]


def test_short_lived_tensors_are_not_confused_by_their_addresses():
    def program(x):
        for _ in range(200):
            x + 1
            last = torch.ones(4)
        return last

    assert traceglass.record(program, torch.ones(4)).outputs[0].depends == "constant"


@torch.library.custom_op("traceglass_test::shift", mutates_args=("into",))
def shift(x: torch.Tensor, into: torch.Tensor) -> torch.Tensor:
    into.numpy()[1:] = x.numpy()[:-1]
    return x * 3


def test_a_custom_operator_is_one_step_that_carries_dependence():
    def program(x):
        into = torch.zeros(3)
        return shift(x, into), into

    trace = traceglass.record(program, torch.arange(3.0))

    assert ops(trace) == ["aten::zeros", "traceglass_test::shift"]
    assert [each.numpy().tolist() for each in trace.steps[1].outputs] == [[0, 3, 6], [0, 0, 1]]
    assert kinds(trace) == []


def test_cond_records_the_branch_that_was_taken():
    def program(x, flag):
        return torch.cond(flag, lambda: x.sin(), lambda: x.cos())

    trace = traceglass.record(program, (torch.ones(2), torch.tensor(False)))

    assert [op for op in ops(trace) if op in ("aten::sin", "aten::cos")] == ["aten::cos"]
    assert kinds(trace) == []


def test_a_compiled_module_is_recorded_eagerly_and_stays_compiled(image):
    runs = []

    def backend(graph, example):
        return lambda *args: runs.append(1) or graph(*args)

    model = small_model()
    compiled = torch.compile(model, backend=backend)
    trace = traceglass.record(compiled, image)
    assert runs == []
    compiled(image)

    assert runs == [1]
    assert ops(trace) == ops(traceglass.record(model, image))
    assert trace.value("3.bias").numpy().tolist() == model[3].bias.tolist()
    assert "run eagerly" in str(trace)


def test_a_torchscript_archive_shows_its_frozen_output(image):
    class Leaky(nn.Module):
        def forward(self, x):
            return x + 1, torch.from_numpy(x.numpy() ** 2) * 2

    torch.jit.trace(Leaky(), image).save("leaky.pt")
    trace = traceglass.record(torch.jit.load("leaky.pt"), image)

    assert [(o.depends, o.inputs) for o in trace.outputs] == [("input", ["x"]), ("constant", [])]
    assert "TorchScript reports no submodules" in str(trace)


def test_a_scripted_function_shows_its_branch_and_no_unwritten_memory():
    @torch.jit.script
    def program(x):
        return x + torch.tensor([1.0, 2.0]) if x.sum() > 0 else x

    assert kinds(traceglass.record(program, torch.ones(2))) == ["data-dependent-branch"]


def test_assigning_data_is_a_mutation():
    layer = nn.Linear(2, 2)

    def program(x):
        x.data = x.data * 2
        layer.bias.data = layer.bias.data + 1
        return layer(x)

    assert kinds(traceglass.record(program, torch.ones(2))) == ["mutated-input", "mutated-state"]


def test_steps_that_torchscript_hides_give_unknown_and_not_constant(image):
    frozen = torch.jit.optimize_for_inference(torch.jit.script(nn.Conv2d(2, 4, 3).eval()))
    trace = traceglass.record(frozen, image)

    assert torch.equal(trace.result, frozen(image))
    assert trace.outputs[0].depends in ("input", "unknown")
    assert kinds(trace, ["error"]) == []


def test_an_exported_program_is_clean_and_its_guards_fail_as_steps(image):
    model = small_model()
    torch.export.save(torch.export.export(model, (image,)), "model.pt2")
    loaded = torch.export.load("model.pt2").module()
    trace = traceglass.record(loaded, image)

    assert torch.equal(trace.result, model(image))
    assert kinds(trace) == []
    with pytest.raises(Exception, match=r"Guard failed|Expected input"):
        traceglass.record(loaded, image[:1], path="guard.tgtrace")
    assert kinds(traceglass.open("guard.tgtrace")) == ["exception"]


def test_the_work_of_other_threads_is_unknown():
    def program(x):
        filled = torch.zeros(2)
        thread = threading.Thread(target=lambda: filled.copy_(x * 2))
        thread.start()
        thread.join()
        with concurrent.futures.ThreadPoolExecutor() as pool:
            return filled, pool.submit(lambda: x + 1).result() * 2, torch.ones(1)

    trace = traceglass.record(program, torch.ones(2))

    assert [output.depends for output in trace.outputs] == ["unknown", "unknown", "constant"]
    assert trace.value("out[0]").numpy().tolist() == [2, 2]
    assert "unused-input" not in kinds(trace)
    assert "other threads" in str(trace)


def test_forked_workers_leave_the_trace_to_their_parent():
    data = torch.utils.data.TensorDataset(torch.arange(8.0))

    def program(x):
        loader = torch.utils.data.DataLoader(data, 2, num_workers=2, multiprocessing_context="fork")
        return sum(x * batch.sum() for (batch,) in loader)

    trace = traceglass.record(program, torch.ones(1))

    assert trace.value("out").numpy().tolist() == [28]
    assert trace.complete
    assert "forked processes" in str(trace)


def test_a_subclass_sees_no_extra_calls():
    class Counted(torch.Tensor):
        @classmethod
        def __torch_function__(cls, func, types, args=(), kwargs=None):
            calls.append(func.__name__)
            return super().__torch_function__(func, types, args, kwargs)

    x, calls = torch.ones(2).as_subclass(Counted), []
    trace = traceglass.record(lambda x: x.sin() + 1, x)

    assert calls == ["sin", "add"]
    assert kinds(trace) == []


def test_a_tensor_that_wraps_others_is_recorded_through_them():
    trace = traceglass.record(lambda x: x * 2, TwoTensor(torch.ones(1), torch.zeros(1)))

    assert [(o.path, o.inputs) for o in trace.outputs] == [("out.a", ["x.a"]), ("out.b", ["x.b"])]


@pytest.mark.parametrize("error", [None, ValueError, KeyboardInterrupt, SystemExit])
def test_the_hooks_are_gone_afterwards(error):
    def state():
        hooks = nn.modules.module._global_forward_hooks, nn.modules.module._global_forward_pre_hooks
        classes = torch.Tensor, threading.Thread, concurrent.futures.ThreadPoolExecutor
        return [dict(each) for each in (*hooks, *map(vars, classes))], _get_current_dispatch_mode()

    class Raises(nn.Module):
        def forward(self, x):
            kept.append(x.item)
            if error:
                raise error

    before, kept = state(), []
    with pytest.raises(error) if error else io.StringIO():
        traceglass.record(nn.Sequential(Raises()), torch.ones(1))

    assert state() == before
    assert kept[0]() == 1


def test_a_recording_within_a_recording_is_refused():
    with pytest.raises(traceglass.Error, match="one program at a time"):
        traceglass.record(lambda x: traceglass.record(torch.neg, x), torch.ones(1))
