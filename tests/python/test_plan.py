"""Plan, on NumPy's arrays."""

import gc
import multiprocessing

import numpy as np
import pytest

import holosum

SIZE = (101, 60)
SHAPE = SIZE[::-1]


def noise(*shape, seed=0):
    return (np.random.default_rng(seed).normal(size=(*shape, 2)) @ [1, 1j]).astype(np.complex64)


def relative(got, wanted):
    return np.linalg.norm(got - wanted) / np.linalg.norm(wanted)


def test_forward_is_evaluate_and_the_adjoint_its_transpose(table, device):
    points = np.concatenate([table[:, :3], table[:20, :3] * [1, 1, -0.1]])  # The last twenty are near.
    plan = holosum.Plan(points, size=SIZE, device=device, engine="envelope")
    weights, field = noise(220), noise(*SHAPE, seed=1)
    forward = plan.forward(weights, verify=True)
    assert plan.report.device.startswith(device) and 0 < plan.report.error <= 1e-3
    assert relative(forward, holosum.evaluate(points, abs(weights), np.angle(weights), SIZE, engine="direct")) < 1e-3
    values = plan.adjoint(field, verify=True)
    assert values.shape == (220,) and values.dtype == np.complex64 and 0 < holosum.report().error <= 1e-3
    assert np.vdot(weights, plan.adjoint(forward)) == pytest.approx(np.vdot(forward, forward), rel=3e-4)


def test_batches_and_colours_are_the_single_calls(table, device):
    points, weights, fields = table[:, :3], noise(2, 3, 200), noise(2, 3, *SHAPE)
    colour = holosum.Plan(points, size=SIZE, laser="rgb", device=device)
    forward, adjoint = colour.forward(weights), colour.adjoint(fields)
    assert forward.shape == fields.shape and adjoint.shape == weights.shape
    assert np.array_equal(colour.forward(weights[1]), forward[1])
    assert np.array_equal(colour.forward(weights[0, 2])[2], forward[0, 2])
    for channel, wavelength in enumerate([638e-9, 520e-9, 450e-9]):
        plan = holosum.Plan(points, size=SIZE, wavelength=wavelength, device=device)
        assert np.array_equal(plan.forward(weights[:, channel]), forward[:, channel])
        assert np.array_equal(plan.adjoint(fields[1, channel]), adjoint[1, channel])


def test_weights_may_be_real_or_all_zero(table):
    plan = holosum.Plan(table[:, :3], size=SIZE)
    out = np.ones(SHAPE, np.complex64)
    assert plan.forward(np.zeros(200), out=out) is out and not out.any()
    assert not holosum.evaluate(table[:, :3], 0, size=SIZE).any()
    assert np.array_equal(plan.forward([2] * 200), plan.forward(np.full(200, 2 + 0j)))


def test_a_plan_keeps_its_points_and_outlasts_its_evaluator(table):
    points, weights = table[:, :3].copy(), noise(200)
    evaluator = holosum.Evaluator(size=SIZE, pitch=7e-6)
    plan = evaluator.plan(points)
    first = plan.forward(weights)
    points *= 2
    evaluator.plan(points[:7]).forward(weights[:7])
    evaluator.evaluate(points, size=(30, 30))
    evaluator.release()
    del evaluator
    gc.collect()
    assert np.array_equal(plan.forward(weights), first)


@pytest.mark.parametrize(
    ("call", "text"),
    [
        (lambda plan: plan.forward(noise(199)), r"weights must have the shape \(200,\)"),
        (lambda plan: plan.forward(noise(0, 200)), "weights must have the shape"),
        (lambda plan: plan.forward(1), "weights must have the shape"),
        (lambda plan: plan.adjoint(noise(*SIZE)), r"must have the shape \(60, 101\)"),
        (lambda plan: plan.forward(noise(200) * np.nan), "not a finite number"),
        (lambda plan: plan.adjoint(np.full(SHAPE, np.inf)), "not a finite number"),
        (lambda plan: plan.adjoint(noise(*SHAPE), out=np.empty(200)), "out must be"),
        (lambda plan: holosum.Plan(np.ones((4, 5))), r"shape \(N, 3\)"),
        (lambda plan: holosum.Plan([[0, 0, np.nan], [0, 0, 1]]), "not a finite number"),
        (lambda plan: holosum.Plan([[3, 2, -20]], size=SIZE), "nothing would light"),
        (lambda plan: holosum.Plan([[0, 0, 1]], add_to="field.npy"), "a plan is the sum alone"),
    ],
)
def test_bad_input_is_refused_by_name(table, call, text):
    with pytest.raises(holosum.InputError, match=text):
        call(holosum.Plan(table[:, :3], size=SIZE))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_is_told_to_plan_again(table):
    plan = holosum.Plan(table[:, :3], size=SIZE, device="cpu")

    def use():
        with pytest.raises(holosum.InputError, match="fork"):
            plan.forward(noise(200))
        assert holosum.Plan(table[:, :3], size=SIZE, device="cpu").forward(noise(200)).any()

    child = multiprocessing.get_context("fork").Process(target=use)
    child.start()
    child.join(60)
    assert child.exitcode == 0
