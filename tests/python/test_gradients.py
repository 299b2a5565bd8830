"""PyTorch's autograd through holosum, against autograd on the sum written out in double."""

import pathlib
import re
import subprocess
import sys

import pytest
import torch
from torch.autograd import forward_ad, functional

import holosum

WIDTH, HEIGHT, PITCH, WAVELENGTH = 96, 64, 8e-6, 532e-9
SETTINGS = {"size": (WIDTH, HEIGHT), "pitch": PITCH, "wavelength": WAVELENGTH}


def kernel(points, wavelength=WAVELENGTH, pitch=PITCH):
    """(N, H, W): each point's wave, as docs/conventions.md defines it."""
    x, y, z = (points[:, axis, None, None] for axis in range(3))
    dx = (torch.arange(WIDTH).to(points) - (WIDTH - 1) / 2) * pitch - x
    dy = ((HEIGHT - 1) / 2 - torch.arange(HEIGHT).to(points)[:, None]) * pitch - y
    sine = wavelength / (2 * pitch)
    weight = 1
    for offset in (dx, dy):
        q = (5 * (1 - offset.abs() / (z.abs() * sine / (1 - sine**2) ** 0.5))).clamp(0, 1)
        weight = weight * q * q * (3 - 2 * q)
    r = -z.sign() * (dx * dx + dy * dy + z * z).sqrt()
    return weight / r * torch.exp(2j * torch.pi / wavelength * r)


def summed(points, weights, **geometry):
    return torch.einsum("...n,nhw->...hw", weights.to(torch.complex128), kernel(points, **geometry))


def draw(device, *shape, dtype=torch.float64, seed=0):
    return torch.randn(*shape, dtype=dtype, generator=torch.Generator().manual_seed(seed + sum(shape))).to(device)


def cloud(device, count, z, pitch=PITCH):
    spread = torch.tensor([25 * pitch, 15 * pitch, 0.02 * abs(z)], device=device)
    return draw(device, count, 3) * spread + torch.tensor([0, 0, z], device=device)


def gradients(function, *inputs):
    """Of a loss that weighs each part of the result differently."""
    leaves = [tensor.detach().clone().requires_grad_() for tensor in inputs]
    result = function(*leaves)
    target = draw(
        result.device, *result.shape, dtype=torch.complex128 if result.is_complex() else torch.float64, seed=7
    )
    ((result - target * result.detach().abs().mean()).abs() ** 2).sum().backward()
    return [leaf.grad for leaf in leaves]


def assert_close(ours, exact):
    for got, wanted in zip(ours, exact, strict=True):
        assert got.shape == wanted.shape and got.dtype == wanted.dtype
        columns = zip(got.T, wanted.T, strict=True) if got.shape[1:] == (3,) else [(got, wanted)]
        for one, other in columns:
            assert (one - other).norm() <= 1e-2 * other.norm()


@pytest.mark.parametrize("engine", ["direct", "envelope"])
@pytest.mark.parametrize(("z", "pitch"), [(-0.1, PITCH), (0.011, PITCH), (-0.011, PITCH), (-2e-4, 6e-7)])
def test_evaluate(device, engine, z, pitch):
    inputs = cloud(device, 300, z, pitch), draw(device, 300), draw(device, 300, seed=1)
    settings = SETTINGS | {"pitch": pitch, "engine": engine, "device": device}
    assert_close(
        gradients(lambda *arrays: holosum.evaluate(*arrays, **settings), *inputs),
        gradients(lambda at, size, phase: summed(at, size * torch.exp(1j * phase), pitch=pitch), *inputs),
    )


def test_evaluate_in_colour_with_one_table_and_a_tilted_plane(device):
    turn = torch.tensor([[0, 1, 0], [-1, 0, 0], [0, 0, 1]], dtype=torch.float64, device=device)
    table = torch.cat([cloud(device, 40, -0.03) * 1e3, draw(device, 40, 2)], dim=1)
    settings = SETTINGS | {"wavelength": (638e-9, 450e-9), "units": "mm", "tilt": "0deg,0deg,90deg", "device": device}

    def exact(rows):
        weights = rows[:, 3] * torch.exp(1j * rows[:, 4])
        return torch.stack([summed(rows[:, :3] @ turn.T / 1e3, weights, wavelength=w) for w in settings["wavelength"]])

    (ours,), (wanted,) = gradients(lambda rows: holosum.evaluate(rows, **settings), table), gradients(exact, table)
    assert_close(ours.T, wanted.T)


def test_zero_amplitudes_one_phase_for_all_and_random_phases(device):
    points, settings = cloud(device, 50, -0.03), SETTINGS | {"device": device}
    offset = 3 * draw(device, HEIGHT, WIDTH, dtype=torch.complex128)
    for amplitude in (torch.zeros(50).to(points), draw(device, 50, 1)):
        inputs = amplitude, torch.tensor(0.4).to(points)
        assert_close(
            gradients(lambda size, phase: holosum.evaluate(points, size, phase, **settings) + offset, *inputs),
            gradients(lambda size, phase: summed(points, size.flatten() * torch.exp(1j * phase)) + offset, *inputs),
        )
    # The field is linear in the amplitudes, whatever phases the frame has.
    amplitude = draw(device, 50).requires_grad_()
    loss = (holosum.evaluate(points, amplitude, frame=3, **settings) * offset).real.sum()
    loss.backward()
    assert (amplitude.grad @ amplitude).item() == pytest.approx(loss.item(), rel=3e-3)


@pytest.mark.parametrize("batch", [(), (2,)])
def test_plan(device, batch):
    points, settings = cloud(device, 300, -0.05), SETTINGS | {"engine": "envelope", "device": device}
    weights = draw(device, *batch, 300, dtype=torch.complex128)
    field = draw(device, *batch, HEIGHT, WIDTH, dtype=torch.complex128)
    assert_close(
        gradients(lambda at, c: holosum.Plan(at, **settings).forward(c), points, weights),
        gradients(summed, points, weights),
    )
    assert_close(
        gradients(lambda at, u: holosum.Plan(at, **settings).adjoint(u), points, field),
        gradients(lambda at, u: torch.einsum("nhw,...hw->...n", kernel(at).conj(), u), points, field),
    )
    plan = holosum.Plan(points.cpu().numpy(), **settings)
    assert_close(gradients(plan.forward, weights.real), gradients(lambda c: summed(points, c), weights.real))


def test_near_points_against_finite_differences(device):
    points = cloud(device, 6, -0.002) * torch.tensor([1, 1, -1, 1, 0, -2], device=device)[:, None]
    settings, probe = SETTINGS | {"device": device}, draw(device, HEIGHT, WIDTH, dtype=torch.complex128)

    def loss(at):
        return (holosum.evaluate(at, 1, 0, engine="direct", **settings) * probe).real.sum()

    leaf = points.clone().requires_grad_()
    loss(leaf).backward()
    differences = torch.zeros_like(points)
    for index in range(points.numel()):
        step = torch.zeros_like(points)
        step.view(-1)[index] = length = 4e-9 if index % 3 == 2 else 2e-7
        differences.view(-1)[index] = (loss(points + step) - loss(points - step)) / (2 * length)
    assert_close([leaf.grad], [differences])


def fused_step(points):
    points.grad = torch.ones_like(points)
    torch.optim.Adam([points], lr=3e-5, fused=True).step()


@pytest.mark.parametrize(
    "move",
    [
        lambda points: points.detach().add_(3e-5),
        lambda points: points.data.add_(3e-5),
        lambda points: setattr(points, "data", points.data[:15] + 3e-5),
        fused_step,
    ],
)
@pytest.mark.parametrize("tracked_at_first", [True, False])
def test_a_plan_follows_points_that_an_optimiser_moves(device, move, tracked_at_first):
    points = cloud(device, 20, -0.03).requires_grad_(tracked_at_first)
    plan = holosum.Plan(points, **SETTINGS, device=device)
    points.requires_grad_()
    for _ in range(2):
        move(points)
        weights = draw(device, len(points))
        ours, exact = plan.forward(weights), summed(points, weights)
        assert (ours - exact).norm() < 1e-3 * exact.norm()
        assert_close(*(torch.autograd.grad(field.real.sum(), points) for field in (ours, exact)))


def test_filling_out_stops_a_gradient_that_needs_what_was_there(device):
    points, settings = cloud(device, 5, -0.03), SETTINGS | {"device": device}
    plan, field = holosum.Plan(points, **settings), holosum.evaluate(points, **settings)
    spots = points[:, :2] + 8e-4
    solver = holosum.SpotSolver(spots, fourier_lens=0.05, **settings)
    for call in [
        lambda out: holosum.evaluate(points, out=out, **settings),
        lambda out: holosum.render(points, out=out, **settings),
        lambda out: holosum.encode(field, out=out, **settings),
        lambda out: holosum.reconstruct(field, out=out, **settings),
        lambda out: plan.forward(points[:, 0], out=out),
        lambda out: plan.adjoint(field, out=out),
        lambda out: solver.move(spots, out=out),
        lambda out: solver.correct([1.0] * 5, out=out),
    ]:
        out = call(None)
        loss = (torch.ones((), device=device, requires_grad=True) * out).abs().sum()
        call(out)
        with pytest.raises(RuntimeError, match="modified by an inplace operation"):
            loss.backward()
        with torch.inference_mode():
            assert call(torch.zeros_like(out)).any()


def in_forward_mode(loss, at):
    with forward_ad.dual_level():
        return loss(forward_ad.make_dual(at, at))


def twice_backward(loss, at):
    leaf = at.clone().requires_grad_()
    (first,) = torch.autograd.grad(loss(leaf) + (leaf**3).sum(), leaf, create_graph=True)
    return torch.autograd.grad(first.sum(), leaf)


@pytest.mark.parametrize(
    ("derive", "text"),
    [
        (twice_backward, "gradients have no gradient"),
        (functional.hessian, "gradients have no gradient"),
        (lambda loss, at: functional.jvp(loss, at, at), "gradients have no gradient"),
        (lambda loss, at: functional.hvp(loss, at, at), "gradients have no gradient"),
        (in_forward_mode, "no forward mode"),
        (lambda loss, at: torch.func.jvp(loss, (at,), (at,)), None),
        (lambda loss, at: torch.func.grad(loss)(at), None),
        (lambda loss, at: torch.func.vmap(loss)(at[None]), None),
        (lambda loss, at: functional.jacobian(loss, at, vectorize=True), None),
    ],
)
def test_other_derivatives_are_refused(derive, text):
    points = cloud("cpu", 3, -0.03)
    plan, field = holosum.Plan(points, **SETTINGS), holosum.evaluate(points, **SETTINGS)
    for result in [
        lambda at: holosum.evaluate(points + 1e-6 * at, **SETTINGS),
        lambda at: holosum.evaluate(points.numpy(), 1, at, **SETTINGS),
        lambda at: holosum.Plan(points + 1e-6 * at, **SETTINGS).forward([1, 1, 1]),
        plan.forward,
        lambda at: plan.adjoint(at[0] * field),
        lambda at: holosum.reconstruct(at[0] * field),
    ]:
        with pytest.raises((holosum.InputError, RuntimeError), match=text):
            derive(lambda at, result=result: result(at).real.sum(), draw("cpu", 3))


def test_a_first_derivative_may_keep_its_graph():
    points = cloud("cpu", 3, -0.03).requires_grad_()
    loss = holosum.evaluate(points, **SETTINGS).abs().sum()
    assert torch.equal(*torch.autograd.grad(loss, points, create_graph=True), *torch.autograd.grad(loss, points))


def test_settings_and_spots_have_no_derivatives():
    field, spots = torch.ones(8, 8, dtype=torch.complex64), cloud("cpu", 5, -0.03)[:, :2] + 8e-4
    settings = SETTINGS | {"fourier_lens": 0.05}
    solver = holosum.SpotSolver(spots, **settings)
    for call in [
        lambda one: holosum.reconstruct(field, focus=0.03 * one),
        lambda one: holosum.reconstruct(field, focus=[0.02, 0.03 * one]),
        lambda one: holosum.evaluate([0, 0, -0.03], size=(8, 8), wavelength=WAVELENGTH * one),
        lambda one: holosum.Evaluator(pitch=PITCH * one),
        lambda one: holosum.SpotSolver(spots * one, **settings),
        lambda one: holosum.SpotSolver(spots.numpy(), one, **settings),
        lambda one: solver.move(spots * one),
        lambda one: solver.correct(one.expand(5)),
    ]:
        with pytest.raises(holosum.InputError, match="has no gradient"):
            call(torch.ones((), requires_grad=True))
        with pytest.raises(holosum.InputError, match="no forward mode"):
            in_forward_mode(call, torch.ones(()))
        with torch.no_grad():
            call(torch.ones((), requires_grad=True))


@pytest.mark.parametrize("views", [{"focus": 0.03}, {"focus": [0.02, 0.03], "oversample": 2}, {"pupil": 4e-4}])
def test_reconstruct(device, views):
    """An image is quadratic in its field, so a central difference is exact."""
    field, change = (draw(device, HEIGHT, WIDTH, dtype=torch.complex64, seed=seed) for seed in (0, 1))
    leaf = field.clone().requires_grad_()
    image = holosum.reconstruct(leaf, **views, device=device)
    probe = draw(device, *image.shape)
    (image * probe).sum().backward()
    after, before = (holosum.reconstruct(field + sign * change, **views, device=device) for sign in (1, -1))
    difference = ((after - before) * probe).sum() / 2
    assert (leaf.grad.conj() * change).real.sum().item() == pytest.approx(difference.item(), rel=1e-3)


def test_what_has_no_gradient_says_so():
    points = cloud("cpu", 5, -0.03).requires_grad_()
    for call, text in [
        (lambda: holosum.evaluate(points, units="model", **SETTINGS), "a model has no gradients"),
        (lambda: holosum.evaluate(points, colours=points.abs(), **SETTINGS), "colours have no gradient"),
        (lambda: holosum.evaluate(points, out=torch.empty(HEIGHT, WIDTH), **SETTINGS), "out= has no gradient"),
        (lambda: holosum.reconstruct(torch.ones(8, 8, requires_grad=True)), "levels have no gradient"),
    ]:
        with pytest.raises(holosum.InputError, match=text):
            call()
    field = holosum.evaluate(points, **SETTINGS)
    assert torch.equal(field, holosum.evaluate(points.detach(), **SETTINGS))
    assert torch.equal(holosum.encode(field), holosum.encode(field.detach()))
    assert torch.equal(holosum.encode(field.conj()), holosum.encode(field.conj().resolve_conj()))


def test_the_example_finds_its_points():
    script = pathlib.Path(__file__).parents[2] / "examples" / "fit_points.py"
    lines = subprocess.run([sys.executable, script], check=True, capture_output=True, text=True).stdout.splitlines()
    first, last = ([float(number) for number in re.findall(r"[\d.]+", line)[1:]] for line in (lines[0], lines[-1]))
    assert first[0] > 0.5 and first[1] > 50
    assert last[0] < 0.01 and last[1] < 0.5 and last[2] < 50
