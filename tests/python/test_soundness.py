"""An output that is said not to depend on the inputs stays the same on other inputs."""

import random

import pytest
import torch

import traceglass

FIRST = torch.tensor([0])


def random_view(choose, tensor):
    for _ in range(choose.randrange(3)):
        if tensor.dim() == 0:
            break
        dim = choose.randrange(tensor.dim())
        size = tensor.shape[dim]
        start = choose.randrange(size)
        tensor = choose.choice(
            [
                tensor.transpose(0, dim),
                tensor.select(dim, start),
                tensor.narrow(dim, start, choose.randint(1, size - start)),
                tensor[..., start % tensor.shape[-1] :: 2],
                tensor.unsqueeze(dim),
            ]
        )
    return tensor


def shaped_like(tensor, target):
    return tensor.flatten().repeat(target.numel())[: target.numel()].view(target.shape)


def random_program(seed):
    def program(x):
        choose = random.Random(seed)
        pool = [x.clone(), torch.arange(24.0).view(4, 6), torch.ones(3, 4)]
        for _ in range(12):
            a, b = (random_view(choose, choose.choice(pool)) for _ in range(2))
            made = choose.choice(
                [
                    lambda a, b: a.copy_(shaped_like(b, a)),
                    lambda a, b: a.add_(shaped_like(b, a)),
                    lambda a, b: a.fill_(2),
                    lambda a, b: torch.full(a.shape, 3.0, out=a),
                    lambda a, b: torch.mul(shaped_like(b, a), 2, out=a),
                    lambda a, b: a.masked_fill_(shaped_like(b, a) > 0, 5),
                    lambda a, b: torch.cat([a.flatten(), b.flatten()])[:40],
                    lambda a, b: torch.stack([a, shaped_like(b, a)], -1),
                    lambda a, b: torch.nn.functional.pad(a.flatten(), (2, 0)).unfold(0, 2, 1) * 1,
                    lambda a, b: a.masked_fill_(shaped_like(torch.arange(3), a) > 0, 6),
                    lambda a, b: a.unsqueeze(-1).index_copy(
                        0, FIRST, shaped_like(b, a.unsqueeze(-1)[:1])
                    ),
                    lambda a, b: torch.zeros_like(a),
                    lambda a, b: a.double().float(),
                ]
            )(a, b)
            pool.append(made)
        return [random_view(choose, tensor) for tensor in pool]

    return program


@pytest.mark.parametrize("first_seed", range(0, 150, 50))
def test_only_outputs_that_depend_on_the_input_change_with_it(first_seed):
    independent = moved = 0
    for seed in range(first_seed, first_seed + 50):
        program, other = random_program(seed), torch.randn(4, 6)
        trace = traceglass.record(program, torch.randn(4, 6), path="random.tgtrace")
        replayed, rerun = trace.replay({"x": other}).outputs, program(other)

        for output, before, after, real in zip(
            trace.outputs, trace.result, replayed, rerun, strict=True
        ):
            assert trace.value(output.path).numpy().tolist() == before.tolist(), seed
            assert after.tolist() == real.tolist(), seed
            if output.depends == "input":
                moved += not torch.equal(before, real)
            else:
                independent += 1
                assert torch.equal(before, real), seed
    assert min(independent, moved) > 50
