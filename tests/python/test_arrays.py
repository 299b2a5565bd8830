import gc

import numpy as np
import pytest

import holosum

SIZE = (97, 65)


def test_field_is_the_sum(table, device):
    field = holosum.evaluate(table[:, :3], table[:, 3], table[:, 4], SIZE, 6e-6, 633e-9, band_limit=None, device=device)
    x, y = np.meshgrid((np.arange(97) - 48) * 6e-6, (32 - np.arange(65)) * 6e-6)
    exact = 0
    for sx, sy, sz, amplitude, phase in table:
        r = np.sqrt((x - sx) ** 2 + (y - sy) ** 2 + sz**2)
        exact += amplitude / r * np.exp(1j * (2 * np.pi / 633e-9 * r + phase))
    assert type(field) is np.ndarray and field.dtype == np.complex64
    assert np.linalg.norm(field - exact) < 1e-3 * np.linalg.norm(exact)
    assert holosum.report().device.startswith(device) and holosum.report().evaluate_ms > 0


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


@pytest.mark.parametrize(
    "form",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        unaligned,
        lambda array: array[::-1].copy()[::-1],
        lambda array: array.astype(">f8"),
        lambda array: array.astype(np.float16),
        lambda array: array.astype(np.float32),
        lambda array: array.astype(np.longdouble),
    ],
)
def test_any_form_of_array_gives_the_same_bytes(table, form, device):
    table = table.astype(np.float16).astype(np.float64)
    evaluator = holosum.Evaluator(size=SIZE, device=device)
    expected = evaluator.evaluate(table)
    assert np.array_equal(evaluator.evaluate(form(table)), expected)
    assert np.array_equal(
        evaluator.evaluate(*(form(part) for part in (table[:, :3], table[:, 3], table[:, 4]))), expected
    )


@pytest.mark.parametrize("units", ["m", "model"])
def test_one_value_serves_for_all(table, units):
    evaluator = holosum.Evaluator(size=SIZE, units=units)
    assert np.array_equal(evaluator.evaluate(table[:, :3], 2), evaluator.evaluate(table[:, :3], np.full(200, 2.0)))


def test_results_outlive_later_calls_and_the_evaluator(table, device):
    with holosum.Evaluator(size=SIZE, device=device) as evaluator:
        first = evaluator.evaluate(table)
        kept = first.copy()
        assert not np.array_equal(evaluator.evaluate(table[:50]), kept)
    del evaluator
    gc.collect()
    assert np.array_equal(first, kept)


def test_out_is_filled_or_refused(table, device):
    expected = holosum.evaluate(table, size=SIZE, device=device)
    out = np.full_like(expected, np.nan)
    assert holosum.evaluate(table, size=SIZE, out=out, device=device) is out
    assert np.array_equal(out, expected)
    for wrong in (out.T, out.T.copy().T, out.astype(complex), np.broadcast_to(out, out.shape), [1]):
        with pytest.raises(holosum.InputError, match="out must be"):
            holosum.evaluate(table, size=SIZE, out=wrong, device=device)


def test_a_point_comes_back_into_focus(device):
    field = holosum.evaluate([80e-6, 40e-6, -0.02], size=SIZE, device=device)
    for hologram in (field, field.astype(complex), holosum.encode(field), holosum.encode(field).tolist()):
        stack = holosum.reconstruct(hologram, focus=[0.01, 0.02, 0.04], device=device)
        assert np.unravel_index(stack.argmax(), stack.shape) == (1, 32 - 5, 48 + 10)


def test_colours_go_to_their_wavelengths():
    field = holosum.evaluate([[0, 0, -0.02]], colours=[[1.0, 0, 0]], size=SIZE, laser="rgb")
    assert field.shape == (3, 65, 97) and field[0].any() and not field[1:].any()


def test_a_scene_keeps_its_arrays_alive_and_says_what_it_left_out(tmp_path):
    file = tmp_path / "points é.csv"
    file.write_text("x_mm,y_mm,z_mm\n0,0.1,-20\nnan,0,0\n")
    scene = holosum.load(file)
    assert len(scene) == 1 and scene.metres_per_unit == 1e-3 and scene.colours is None
    with pytest.warns(holosum.Note, match="Left out 1 of 2"):
        holosum.evaluate(scene, size=SIZE)
    points = scene.points
    del scene
    gc.collect()
    assert points.tolist() == [[0, 0.1, -20]] and not points.flags.writeable


def test_files_are_read_afresh(table, tmp_path):
    file = tmp_path / "start.npy"
    np.save(file, np.zeros((65, 97), np.complex64))
    bare = holosum.evaluate(table, size=SIZE, add_to=file)
    np.save(file, bare)
    assert np.allclose(holosum.evaluate(table, size=SIZE, add_to=file), 2 * bare, atol=1e-2)


POINT = [[0, 0, -0.02]]
FIELD = np.ones((8, 8), np.complex64)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: holosum.evaluate(POINT, wavelenght=1e-6), TypeError, 'did you mean "wavelength"'),
        (lambda: holosum.evaluate(POINT, frames=4), TypeError, "not a keyword"),
        (lambda: holosum.evaluate(POINT, wavelength=532), ValueError, "wavelength"),
        (lambda: holosum.evaluate(POINT, pitch=8), ValueError, "pitch"),
        (lambda: holosum.evaluate(POINT, pitch={}), TypeError, "pitch takes numbers"),
        (lambda: holosum.evaluate(POINT, size=(0, 5)), ValueError, "size"),
        (lambda: holosum.evaluate(POINT, size=(2**24, 2**24)), ValueError, "limit"),
        (lambda: holosum.evaluate(POINT, device="cuda:200"), holosum.DeviceError, "."),
        (lambda: holosum.evaluate(np.zeros((3, 7))), ValueError, r"\(N, 3\)"),
        (lambda: holosum.evaluate(np.zeros((0, 3))), ValueError, "no points"),
        (lambda: holosum.evaluate(POINT, [1, 2]), ValueError, "amplitude must have"),
        (lambda: holosum.evaluate(POINT, [1j]), TypeError, "real numbers"),
        (lambda: holosum.evaluate([[0, np.nan, 1]], size=SIZE), ValueError, "finite"),
        (lambda: holosum.evaluate(POINT, phase=np.inf, size=SIZE), ValueError, "finite"),
        (lambda: holosum.evaluate([[3, 2, -20]], size=SIZE), ValueError, "nothing would light"),
        (lambda: holosum.load("missing.ply"), ValueError, "missing.ply"),
        (lambda: holosum.encode(), TypeError, "needs a field"),
        (lambda: holosum.encode(FIELD.real), TypeError, "complex"),
        (lambda: holosum.encode(FIELD * np.nan), ValueError, "finite"),
        (lambda: holosum.encode([FIELD] * 3), ValueError, "a wavelength for each"),
        (lambda: holosum.encode(FIELD, size=(16, 4)), ValueError, r"describe \(4, 16\)"),
        (lambda: holosum.reconstruct(np.full((8, 8), 300)), ValueError, "grey levels"),
        (lambda: holosum.reconstruct(np.full((8, 8), 2), bits=1), ValueError, "not a level"),
    ],
)
def test_bad_input_is_an_ordinary_exception(call, error, message):
    with pytest.raises(error, match=message):
        call()
