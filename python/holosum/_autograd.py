"""Joins a call and its gradient to PyTorch's graph."""

import functools
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any, NoReturn, TypeAlias

from ._arrays import Array, Home
from ._native import InputError

# From the result's gradient, and which of the inputs need theirs, to those gradients.
PullBack: TypeAlias = Callable[[Array, Sequence[bool]], Sequence[Array]]


def _define(torch: ModuleType, name: str, forward: Callable[..., Any], backward: Callable[..., Any]) -> Any:
    members = {"forward": staticmethod(forward), "backward": staticmethod(backward)}
    return type(torch.autograd.Function)(name, (torch.autograd.Function,), members)


@functools.cache
def _gradient_function(torch: ModuleType) -> Any:
    """A gradient depends on the call's inputs, and says so: with once_differentiable, a Hessian would come out as 0."""

    def forward(context: Any, pull_back: PullBack, wanted: Sequence[bool], gradient: Array, *inputs: Array) -> Array:
        found = pull_back(gradient.resolve_conj().resolve_neg().contiguous(), wanted)
        return tuple(_shaped(*pair) for pair in zip(found, inputs, strict=True))

    def backward(context: Any, *gradients: Array) -> NoReturn:
        raise InputError("holosum's gradients have no gradient, which a Hessian, a jvp or a double backward needs")

    return _define(torch, "HolosumGradient", forward, backward)


@functools.cache
def _function(torch: ModuleType) -> Any:
    def forward(context: Any, run: Callable[[], Array], pull_back: PullBack, *inputs: Array) -> Array:
        context.pull_back = pull_back
        context.save_for_backward(*inputs)
        return run()

    def backward(context: Any, gradient: Array) -> tuple[Array, ...]:
        inputs = context.saved_tensors  # PyTorch refuses here if one of them has been changed in place.
        wanted = context.needs_input_grad[2:]
        return None, None, *_gradient_function(torch).apply(context.pull_back, wanted, gradient, *inputs)

    return _define(torch, "Holosum", forward, backward)


def _shaped(gradient: Array, like: Array) -> Array:
    """One value that served every point gets the sum of their gradients."""
    if gradient is None:
        return None
    return (gradient.sum() if like.numel() == 1 else gradient).reshape(like.shape).to(like.device, like.dtype)


def differentiable(
    home: Home, inputs: Sequence[Array], out: Array, run: Callable[[], Array], pull_back: PullBack
) -> Array:
    """run(), with a gradient if PyTorch is tracking any of the inputs."""
    if not any(map(home.is_tracked, inputs)):
        return run()
    if out is not None:
        raise InputError("out= has no gradient: leave it out, or call holosum under torch.no_grad()")
    return _function(home.library).apply(run, pull_back, *inputs)
