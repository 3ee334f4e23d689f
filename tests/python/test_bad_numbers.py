"""NaN, Inf and unwritten memory that reach an output are blamed on their line; others are not."""

import math

import pytest
import torch
from torch import nn

import traceglass

X = torch.tensor([[4.0, 0.0, -1.0], [9.0, 1.0, 0.25]])


def faults(program, *args, **options):
    trace = traceglass.record(program, args or X.clone(), **options)
    return [(f.kind, f.line) for f in trace.findings if f.severity != "note"]


def masked_row(x):
    hidden = torch.tensor([[True, True, True], [False, True, False]])
    scores = x.masked_fill(hidden, -math.inf)
    weights = scores.softmax(-1)  # masked_row
    return weights @ torch.ones(3, 2)


def added_mask_row(x):
    mask = torch.zeros(2, 3)
    mask[1] = -math.inf
    return (x + mask).log_softmax(1).sum(1)  # added_mask_row


def nan_under_a_mask(x):
    roots = x.sqrt()  # nan_under_a_mask
    return roots.masked_fill(x == 0, -math.inf).softmax(-1)


def one_of_two_is_discarded(x):
    discarded = x.sqrt()
    kept = (x - 0.5).log()  # one_of_two_is_discarded
    return torch.where(x > 100, discarded, kept)[0, 2]


def other_row_is_sliced_away(x):
    first = x[:1].sqrt()
    second = (-x[1:]).log()  # other_row_is_sliced_away
    return (torch.cat([first, second]) @ torch.ones(3, 3)).sum(1)[1]


def overwritten_and_born_again(x):
    y = x.sqrt()
    y[0] = 1
    y[1, 1:].div_(0)  # overwritten_and_born_again
    return y.t().contiguous()


def narrowed_by_a_cast(x):
    large = x * 1e5
    return large.half().float().sum()  # narrowed_by_a_cast


def in_the_backward_pass(x):
    x.requires_grad_()
    size = x.abs()
    root = size.sqrt()  # in_the_backward_pass
    loss = (root * 2).sum()
    loss.backward()
    return loss, x.grad


def in_an_unselected_gradient(x):
    x.requires_grad_()
    root = x.sqrt()  # in_an_unselected_gradient
    loss = torch.where(x > 0, root, 0).sum()
    return torch.autograd.grad(loss, x)


def in_a_backward_of_its_own(x):
    class Scale(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            return x * 2

        @staticmethod
        def backward(ctx, grad):
            return grad / 0  # in_a_backward_of_its_own

    return torch.autograd.grad(Scale.apply(x.requires_grad_()).square().sum(), x)[0][1]


@pytest.mark.parametrize(
    "program",
    [
        in_a_backward_of_its_own,
        masked_row,
        added_mask_row,
        nan_under_a_mask,
        one_of_two_is_discarded,
        other_row_is_sliced_away,
        overwritten_and_born_again,
        narrowed_by_a_cast,
        in_the_backward_pass,
        in_an_unselected_gradient,
    ],
)
def test_non_finite_is_blamed_where_it_was_born(program, line_of):
    assert faults(program) == [("non-finite", line_of(program.__name__))]


@pytest.mark.parametrize(
    "program",
    [
        lambda x: x.sqrt().nan_to_num(),
        lambda x: x.sqrt()[1],
        lambda x: (1 / x).sigmoid(),
        lambda x: x.abs().log().clamp(min=-100),
        lambda x: x.sqrt() > 1,
    ],
)
def test_non_finite_that_is_absorbed_is_no_finding(program):
    assert faults(program) == []


def test_non_finite_from_a_parameter_or_an_input_names_it():
    layer = nn.Linear(3, 2)
    layer.weight.data[1, 2] = math.nan

    assert "from the parameter weight" in traceglass.record(layer, X).findings[0].message
    (finding,) = traceglass.record(lambda x: x, X.log()[1] / 0).findings[:1]
    assert "from the input x" in finding.message


def test_the_report_names_the_element_that_was_born():
    trace = traceglass.record(lambda x: x.sqrt().sum(), X)

    assert "error: out holds NaN, born in sqrt" in str(trace)
    assert "element [0, 2] of %1 is nan" in str(trace)


def test_statistics_alone_find_the_line(line_of):
    def program(x):
        root = x.sqrt()  # with statistics
        return root.t().exp() + 1

    assert faults(program, torch.randn(64, 64), values="stats") == [
        ("non-finite", line_of("with statistics"))
    ]


def put_some(x):
    y = torch.empty(3, 3)  # put_some
    y[torch.tensor([0, -1])] = x
    return y


def scatter_some(x):
    y = x.new_empty(2, 4)  # scatter_some
    return y.scatter_(1, torch.tensor([[0, 1, 2], [3, 2, 1]]), x).sum()


def mask_some(x):
    y = torch.empty_like(x)  # mask_some
    y[x > 0] = 1
    y[x < 0] = -1
    return y + x


def accumulate(x):
    total = torch.empty(3)  # accumulate
    for row in x:
        total += row
    return total


def grown(x):
    return x.clone().resize_(3, 3)  # grown


def garbage_nan(x):
    torch.full((64,), math.nan)
    y = torch.empty(64)  # garbage_nan
    y[:3] = x[0]
    return y * 2


@pytest.mark.parametrize(
    "program", [put_some, scatter_some, mask_some, accumulate, grown, garbage_nan]
)
def test_unwritten_memory_is_blamed_on_its_allocation(program, line_of):
    assert faults(program) == [("uninitialized-read", line_of(program.__name__))]


def invert_permutation(x):
    order = x.flatten().argsort()
    inverse = torch.empty_like(order)
    inverse[order] = torch.arange(6)
    return inverse


def both_sides_of_a_mask(x):
    y = torch.empty_like(x)
    y[x > 0] = x[x > 0]
    return y.masked_fill_(x <= 0, 0)


def cache_read_as_far_as_written(x):
    cache = torch.empty(8, 3)
    cache.index_copy_(0, torch.arange(2), x)
    return (cache * 2)[:2], cache[torch.tensor([1, 0])]


def product_with_beta_zero(x):
    return torch.addmm(torch.empty(2, 2), x, x.t(), beta=0)


def filled_by_out_and_random(x):
    y = torch.empty(2, 2, 3)
    torch.add(x, 1, out=y[0])
    y[1].normal_()
    return y.sum(0)


@pytest.mark.parametrize(
    "program",
    [
        invert_permutation,
        both_sides_of_a_mask,
        cache_read_as_far_as_written,
        product_with_beta_zero,
        filled_by_out_and_random,
    ],
)
def test_memory_that_is_written_before_it_is_read_is_no_finding(program):
    assert faults(program) == []
