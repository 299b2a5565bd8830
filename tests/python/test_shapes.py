"""Flat tops, stacks and complex fields, and targets as arrays, judged by propagations in NumPy."""

import numpy as np
import pytest

import holosum

pytestmark = pytest.mark.filterwarnings("ignore::holosum.Note")

SIDE, PITCH, WAVELENGTH, BEAM = 192, 20e-6, 532e-9, 0.9e-3
LENS = SIDE * PITCH**2 / WAVELENGTH  # Its focal plane is as large as the modulator.
SLM = {"size": (SIDE, SIDE), "pitch": PITCH, "wavelength": WAVELENGTH, "bench": "ideal"}
FOCUSED = SLM | {"fourier_lens": LENS, "beam": BEAM}
AT = (np.arange(SIDE) - (SIDE - 1) / 2) * PITCH
X, Y = np.meshgrid(AT, -AT)
GAUSSIAN = np.exp(-(X**2 + Y**2) / BEAM**2)
RADIUS = np.hypot(X, Y)

# Targets are drawn on the modulator's own grid. Each has a part that lies inside its edges.
SHAPES = {
    "disc": (RADIUS < 0.9e-3, RADIUS < 0.75e-3),
    "rectangle": ((abs(X - 3e-4) < 1e-3) & (abs(Y) < 5e-4), (abs(X - 3e-4) < 0.85e-3) & (abs(Y) < 3.5e-4)),
    "sheet": ((abs(X) < 1.6e-3) & (abs(Y) < 1.4e-4), (abs(X) < 1.45e-3) & (abs(Y) < 5e-5)),
    "ring": (abs(RADIUS - 1e-3) < 3e-4, abs(RADIUS - 1e-3) < 1.8e-4),
    "potential": ((RADIUS < 1.1e-3) * (0.6 + 0.3 * np.cos(X / 2e-4) + 0.1 * Y / 1e-3), RADIUS < 0.95e-3),
}


def behind_lens(frame, z=0.0, beam=GAUSSIAN, levels=256):
    """The field on the grid of X and Y. Its squares add up to the share of the light that lies there."""
    light = beam * np.exp(2j * np.pi * (frame / levels - z * RADIUS**2 / (2 * WAVELENGTH * LENS**2)))
    across = np.exp(-2j * np.pi * np.outer(AT, AT) / (WAVELENGTH * LENS)) * PITCH / np.sqrt(WAVELENGTH * LENS)
    return across @ light @ across.T / np.linalg.norm(beam)


def in_front(frame, distance, beam=GAUSSIAN):
    light = np.pad(beam * np.exp(2j * np.pi * frame / 256), SIDE)
    frequencies = np.fft.fftfreq(len(light), PITCH) ** 2
    path = np.exp(-1j * np.pi * WAVELENGTH * distance * (frequencies + frequencies[:, None]))
    return np.fft.ifft2(np.fft.fft2(light) * path)[SIDE:-SIDE, SIDE:-SIDE] / np.linalg.norm(beam)


def misfit(light, wanted):
    """The rms error that the best gain leaves, over the rms of what is wanted."""
    fitted = wanted * np.vdot(wanted, light) / np.vdot(wanted, wanted)
    return np.linalg.norm(light - fitted) / np.linalg.norm(fitted)


@pytest.mark.parametrize("geometry", ["lens", "free space"])
@pytest.mark.parametrize("name", SHAPES)
def test_shapes_are_smooth_and_bright(device, name, geometry):
    wanted, inside = SHAPES[name][0].astype(float), SHAPES[name][1]
    if geometry == "lens":
        frame = holosum.render(wanted, scale=PITCH, device=device, **FOCUSED)
        light = abs(behind_lens(frame)) ** 2
    else:
        frame = holosum.render(wanted, scale=PITCH, beam=BEAM, distance=0.2, side="front", device=device, **SLM)
        light = abs(in_front(frame, 0.2)) ** 2
    report = holosum.report()
    assert misfit(light[inside], wanted[inside]) < 0.03
    assert (light[inside] / wanted[inside]).min() > 0.85 * (light[inside] / wanted[inside]).mean()
    assert light[wanted > 0].sum() > 0.8
    assert report.light == pytest.approx(light[wanted > 0].sum(), abs=0.03)
    assert report.ripple == pytest.approx(misfit(light[inside], wanted[inside]), abs=0.012)
    assert report.lit_error == pytest.approx(misfit(light[wanted > 0], wanted[wanted > 0]), abs=0.04)


def test_a_flat_top_that_is_three_spots_high_is_even(device):
    wanted, inner = (abs(X) < 2.2e-4) & (abs(Y) < 8e-5), (abs(X) < 1.5e-4) & (abs(Y) < 6e-5)
    light = abs(behind_lens(holosum.render(wanted, scale=PITCH, device=device, **FOCUSED))) ** 2
    assert misfit(light[inner], np.ones(inner.sum())) < 0.03
    assert light[wanted].sum() > 0.8


def test_a_shape_is_made_for_a_measured_beam(device):
    beam = np.exp(-((X - 3e-4) ** 2) / 0.7e-3**2 - Y**2 / 1.1e-3**2) * (1 + 0.2 * np.cos(Y / 2e-4))
    wanted, inside = SHAPES["disc"]
    frame = holosum.render(wanted, scale=PITCH, device=device, **FOCUSED | {"beam": beam**2})
    assert misfit(abs(behind_lens(frame, beam=beam)[inside]) ** 2, np.ones(inside.sum())) < 0.03


def test_a_black_ground_does_not_flatter_the_error_in_the_lit_part(device):
    wanted = (RADIUS < 4e-4).astype(float)
    light = abs(behind_lens(holosum.render(wanted, scale=PITCH, aim="picture", device=device, **FOCUSED))) ** 2
    assert holosum.report().ripple is None
    assert holosum.report().lit_error == pytest.approx(misfit(light[wanted > 0], wanted[wanted > 0]), rel=0.3)


def test_light_is_dumped_only_where_it_may_be(device):
    wanted, inside = SHAPES["disc"]
    held = (RADIUS > 1.1e-3) & (X < 0)

    def stray(target, **dump):
        light = abs(behind_lens(holosum.render(target, scale=PITCH, device=device, **FOCUSED, **dump))) ** 2
        assert misfit(light[inside], np.ones(inside.sum())) < 0.03
        return light[held].sum()

    free = (RADIUS > 1e-3) & (X > 0)
    assert stray(wanted, dump=free) < 0.3 * stray(wanted)
    assert stray(np.where(free, np.nan, wanted)) == stray(wanted, dump=free)


def test_a_complex_field_gets_its_phase(device):
    mode, near = (X + 1j * Y) * np.exp(-(RADIUS**2) / 2.5e-4**2), RADIUS < 5e-4
    light = behind_lens(holosum.render(mode, device=device, **FOCUSED))
    assert misfit(light[near], mode[near]) < 0.03
    assert holosum.report().lit_error == pytest.approx(misfit(light[near], mode[near]), abs=0.005)


@pytest.mark.parametrize(
    ("depths", "phases", "ripple", "share"),
    [((-0.02, 0.0, 0.03), None, 0.3, 0.18), ((0.03, -0.02, 0.0), "smooth", 0.03, 0.25)],
)
def test_each_plane_of_a_stack_lies_at_its_depth(device, depths, phases, ripple, share):
    discs = [np.hypot(X - x, Y - y) for x, y in ((-9e-4, 0), (0, 7e-4), (8e-4, -4e-4))]
    stack = np.array([disc < 3e-4 for disc in discs], float)
    frame = holosum.render(stack, depths=depths, scale=PITCH, source_phase=phases, device=device, **FOCUSED)
    for disc, own in zip(discs, depths, strict=True):
        errors = {
            z: misfit(abs(behind_lens(frame, z)[disc < 4e-4]) ** 2, 1.0 * (disc[disc < 4e-4] < 3e-4)) for z in depths
        }
        assert min(errors, key=errors.get) == own
        light = abs(behind_lens(frame, own)) ** 2
        assert misfit(light[disc < 2e-4], np.ones((disc < 2e-4).sum())) < ripple
        assert light[disc < 3e-4].sum() > share


def test_dots_in_a_picture_are_as_even_as_a_list(device):
    dots = np.zeros((SIDE, SIDE))
    dots[40:150:15, 30:160:17] = 1
    light = abs(behind_lens(holosum.render(dots, scale=PITCH, device=device, **FOCUSED))[dots > 0]) ** 2
    assert 1 - np.ptp(light) / (light.max() + light.min()) > 0.98


def test_a_plane_is_the_same_from_any_file(tmp_path):
    wanted = np.round(SHAPES["potential"][0][::4, ::3], 3)
    np.save(tmp_path / "a.npy", wanted)
    np.savetxt(tmp_path / "a.csv", wanted, "%.3f", ",")
    (tmp_path / "b.CSV").write_text("A potential\n\n" + (tmp_path / "a.csv").read_text().replace(",", ";") + "\n\n")
    same = FOCUSED | {"fill": 0.5, "optimise": 2, "device": "cpu"}
    for name in ("a.npy", "a.csv", "b.CSV"):
        np.testing.assert_array_equal(holosum.render(tmp_path / name, **same), holosum.render(wanted, **same), name)


@pytest.mark.parametrize(
    ("target", "settings", "bars"),
    [
        (np.array([1, 0.5, 0.25]), {}, (1, 0.5, 0.25)),
        (np.array([1, 0.8, 0.5]), {"values": "amplitude"}, (1, 0.64, 0.25)),
        (np.array([255, 188, 137], np.uint8), {}, (1, 0.5, 0.25)),
        (np.array([255, 128, 64], np.uint8), {"values": "linear"}, (1, 0.5, 0.25)),
        (np.array([0, 127, 191], np.uint8), {"values": "linear", "negative": True}, (1, 0.5, 0.25)),
    ],
)
def test_values_stand_for_what_the_settings_say(target, settings, bars):
    picture = np.tile(np.repeat(target, 40), (60, 1))
    light = abs(behind_lens(holosum.render(picture, scale=PITCH, device="cpu", **FOCUSED, **settings))) ** 2
    means = np.array([light[80:112, middle - 10 : middle + 10].mean() for middle in (56, 96, 136)])
    np.testing.assert_allclose(means / means[0], bars, atol=0.02)


def test_a_picture_and_its_depth_may_be_arrays(tmp_path):
    colours = np.random.default_rng(0).integers(0, 256, (24, 32, 3), np.uint8)
    depth = np.linspace(1, 2, 24 * 32, dtype=np.float32).reshape(24, 32)
    np.save(tmp_path / "colours.npy", colours)
    np.save(tmp_path / "depth.npy", depth)
    same = {"size": (64, 48), "depth_range": (8e-3, 12e-3), "laser": "rgb", "optimise": 1, "device": "cpu"}
    frame = holosum.render(colours, depth=depth, **same)
    np.testing.assert_array_equal(frame, holosum.render(tmp_path / "colours.npy", depth=tmp_path / "depth.npy", **same))
    assert (frame != holosum.render(colours, depth=depth[::-1], **same)).mean() > 0.5


@pytest.mark.parametrize(
    ("target", "settings", "cause"),
    [
        (np.ones((2, 32, 32)), {"depths": (0, 1e-3, 2e-3)}, "3 depths"),
        (np.ones((2, 32, 32)), {"depths": (0, 0)}, "one depth"),
        (np.ones((2, 32, 32)), {"aim": "picture"}, "a stack has several"),
        (np.ones((32, 32)), {"aim": "spots"}, "dots"),
        (np.zeros((32, 32)), {}, "black"),
        ("shape:star", {}, "disc or square"),
    ],
)
def test_a_target_that_cannot_be_made_names_the_cause(target, settings, cause):
    with pytest.raises(holosum.InputError, match=cause):
        holosum.render(target, device="cpu", **FOCUSED, **settings)
