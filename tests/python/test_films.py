"""Films in, and videos out, on the command line."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

import holosum

PROGRAM = os.environ.get("HOLOSUM_PROGRAM")
KNOT = Path(__file__).parents[2] / "assets/scenes/knot.ply"
WIDTH, HEIGHT = 48, 32
SMALL = (f"--size={WIDTH}x{HEIGHT}", "--fill=1", "--depth-range=1mm,2mm", "--optimise=2")
pytestmark = [
    pytest.mark.skipif(not PROGRAM, reason="HOLOSUM_PROGRAM does not name the application"),
    pytest.mark.filterwarnings("ignore::holosum.Note"),
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*words, status=0, program=PROGRAM, **options):
    result = subprocess.run(
        [program, *map(str, words), "--device=cpu"], capture_output=True, text=True, check=False, **options
    )
    assert result.returncode == status, result.stderr
    return result.stderr


def ffmpeg(*words, **options):
    program = Path(PROGRAM).with_name("ffmpeg")
    return subprocess.run([program, "-v", "error", *words], check=True, capture_output=True, **options).stdout


def film(name, frames, codec=("-c:v", "ffv1")):
    form = "rgb24" if frames.ndim == 4 else "gray16le" if frames.dtype == np.uint16 else "gray"
    shape = f"{frames.shape[2]}x{frames.shape[1]}"
    ffmpeg(
        "-f",
        "rawvideo",
        "-pix_fmt",
        form,
        "-s",
        shape,
        "-r",
        "12",
        "-i",
        "-",
        *codec,
        f"file:{name}",
        input=frames.tobytes(),
    )


def pictures(name, form="gray"):
    raw = ffmpeg("-i", f"file:{name}", "-fps_mode", "passthrough", "-f", "rawvideo", "-pix_fmt", form, "-")
    return np.frombuffer(raw, "<u2" if "16" in form or "48" in form else "u1")


def seconds(name):
    listing = ffmpeg("-i", name, "-f", "framecrc", "-").decode().splitlines()
    numerator, denominator = next(line for line in listing if line.startswith("#tb")).split()[-1].split("/")
    return (int(listing[-1].split(",")[2]) + 1) * int(numerator) / int(denominator)


def moving_square(count):
    frames = np.zeros((count, HEIGHT, WIDTH, 3), np.uint8)
    for number, frame in enumerate(frames):
        frame[8:20, 4 + 5 * number % 30 :][:, :10] = (250, 40 + 30 * number % 200, 120)
    return frames


def test_a_film_gives_the_frames_of_its_pictures_and_depths():
    colours = moving_square(4)
    colours[1] = 0
    depths = (np.linspace(900, 1200, WIDTH) + 100 * np.arange(4)[:, None, None] + np.zeros((HEIGHT, 1))).astype("u2")
    name = "-my film; $(1) 100%d.MKV"
    film(name, colours)
    film("depth.mkv", depths)
    for number in range(4):
        np.save(f"picture{number}.npy", colours[number])
        np.save(f"depth{number}.npy", depths[number])
    same = (*SMALL, "--laser=rgb", "--depth-kind=distance")
    run("render", f"./{name}", "--depth=depth.mkv", "-o", "a.bmp", *same)
    run("render", "picture0.npy", "--sequence", "--depth=depth0.npy", "--aim=picture", "-o", "b.bmp", *same)
    for number in range(4):
        assert Path(f"a-00{number}.bmp").read_bytes() == Path(f"b-{number}.bmp").read_bytes()
    assert not Path("a-004.bmp").exists()

    run("render", f"./{name}", "--depth=depth.mkv", "--afresh", "-o", "c.bmp", *same)
    run("render", "a-003.bmp.toml", "-o", "again.bmp")
    assert Path("again.bmp").read_bytes() == Path("c-003.bmp").read_bytes()
    alone = holosum.render(name, depth="depth.mkv", film_frame=3, size=(WIDTH, HEIGHT), optimise=0, device="cpu")
    given = holosum.render(colours[3], depth=depths[3], size=(WIDTH, HEIGHT), optimise=0, device="cpu")
    np.testing.assert_array_equal(alone, given)


def test_a_films_frames_go_on_from_the_last_unless_each_starts_afresh():
    film("a.mkv", np.repeat(moving_square(1), 3, 0))
    for name, more in (("on", ()), ("afresh", ("--afresh",))):
        run("render", "a.mkv", "-o", f"{name}.bmp", *SMALL, *more)
    on, afresh = ([Path(f"{name}-00{number}.bmp").read_bytes() for number in range(3)] for name in ("on", "afresh"))
    assert afresh == [on[0]] * 3
    assert len(set(on)) == 3


def test_depth_may_lie_beside_the_pictures_of_a_compressed_film():
    depths = np.broadcast_to(np.linspace(40, 220, WIDTH).astype("u1")[:, None], (3, HEIGHT, WIDTH, 3))
    film("a.mp4", np.concatenate([moving_square(3), depths], 2), ("-pix_fmt", "yuv420p"))
    assert "1 mm deep" in run("render", "a.mp4", "--depth-in=right", "-o", "a.png", *SMALL)
    assert len(list(Path().glob("a-*.png"))) == 3


@pytest.mark.parametrize(
    ("options", "form"),
    [
        ((), "gray"),
        (("--laser=rgb",), "rgb24"),
        (("--bits=10",), "gray16le"),
        (("--bits=16", "--laser=rgb"), "rgb48le"),
        (("--encoding=binary-amplitude", "--frames=2", "--wavelength=520nm,638nm"), "gray"),
        (("--controller=plm-47", "--frames=3"), "rgb24"),
    ],
)
def test_a_video_holds_every_level_and_is_seen_as_its_frames_are(options, form):
    colours = moving_square(3)
    colours[0] = 0
    film("in.mkv", colours)
    run("render", "in.mkv", "-o", "a.png", *SMALL, *options)
    run("render", "in.mkv", "-o", "a.mkv", *SMALL, *options)
    files = sorted(Path().glob("a-*.png"))
    np.testing.assert_array_equal(pictures("a.mkv", form), np.concatenate([pictures(file, form) for file in files]))
    assert seconds("a.mkv") == pytest.approx(3 / 12, abs=0.01)
    weights = np.loadtxt("a.mkv.weights.csv", delimiter=",", skiprows=1)
    assert weights[:, 0].tolist() == [0, 1, 2] and weights[:, 1:].max(1).tolist() == [0, 1, 1]

    run("reconstruct", "a.mkv", "-o", "seen.mkv")
    run("reconstruct", "a.png", "-o", "also.mkv", "--fps=6")
    seen = pictures("seen.mkv", "rgb24").reshape(colours.shape)
    np.testing.assert_array_equal(pictures("also.mkv", "rgb24"), seen.ravel())
    assert seconds("seen.mkv") == pytest.approx(3 / 12, abs=0.01) and seconds("also.mkv") == pytest.approx(
        0.5, abs=0.01
    )
    assert not seen[0].any()
    for own, wanted in zip(seen[1:].max(-1), colours[1:].max(-1), strict=True):
        assert np.corrcoef(own.ravel(), wanted.ravel())[0, 1] > 0.6
    assert not list(Path().glob("*partial"))


def test_a_turntable_becomes_a_video_to_watch():
    run("render", KNOT, "--turntable=4", "--size=65x49", "--distance=10mm", "--optimise=0", "-o", "a.png")
    run("reconstruct", "a-001.png", "-o", "seen.mp4")
    run("reconstruct", "a-001.png", "-o", "first.png")
    seen = pictures("seen.mp4", "rgb24").reshape(3, 50, 66, 3)
    assert abs(seen[0, :49, :65, 1] - pictures("first.png", "rgb24").reshape(49, 65, 3)[..., 1].astype(int)).mean() < 20


@pytest.mark.parametrize("output", ["a.png", "a.mkv"])
def test_a_damaged_film_keeps_the_frames_before_the_damage(output):
    film("in.mkv", np.random.default_rng(0).integers(0, 256, (20, HEIGHT, WIDTH), np.uint8))
    os.truncate("in.mkv", Path("in.mkv").stat().st_size * 5 // 8)
    assert "damaged after its first 12 frames" in run("render", "in.mkv", "-o", output, *SMALL, status=2)
    written = len(list(Path().glob("a-*.png"))) if output == "a.png" else len(pictures("a.mkv")) // (WIDTH * HEIGHT)
    assert written == 12


def test_a_long_film_is_resumed_and_leaves_an_earlier_video_until_it_is_whole():
    film("in.mkv", moving_square(530))
    command = ("render", "in.mkv", *SMALL, "--optimise=0", "-o")
    run(*command, "whole.mkv")
    Path("a.mkv").write_text("earlier")
    with subprocess.Popen([PROGRAM, *command, "a.mkv", "--device=cpu"], stderr=subprocess.PIPE, text=True) as stopped:
        while not Path("a.mkv.partial/frame-260.png").exists() and stopped.poll() is None:
            time.sleep(0.001)
        stopped.send_signal(signal.SIGINT)
        assert "--resume" in stopped.communicate()[1]
    assert Path("a.mkv").read_text() == "earlier"
    assert "of 530 holograms are already written" in run(*command, "a.mkv", "--resume")
    np.testing.assert_array_equal(pictures("a.mkv"), pictures("whole.mkv"))
    assert len(pictures("a.mkv")) == 530 * WIDTH * HEIGHT


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("in.mkv", "-o", "in.mkv"), "in.mkv"),
        (("in.mkv", "-o", "a.mp4"), "write .mkv"),
        (("in.mkv", "-o", "a.mkv", "-o", "a.png"), "alone"),
        (("in.mkv", "-o", "a.png", "--fps=3"), "is for a video"),
        (("in.mkv", "-o", "a.png", "--film-frame=3"), "has no frame 3"),
        (("in.mkv", "-o", "a.png", "--depth=short.mkv"), "has 3 frames, and its depth in short.mkv has 2"),
        (("missing.mp4", "-o", "a.png"), "no such file"),
        (("list.mp4", "-o", "a.mkv"), "holds no film"),
    ],
)
def test_what_cannot_be_rendered_names_the_cause_and_changes_nothing(words, cause):
    film("in.mkv", moving_square(3))
    film("short.mkv", np.zeros((2, HEIGHT, WIDTH), np.uint8))
    Path("list.mp4").write_text("ffconcat version 1.0\nfile in.mkv\n")
    before = {file: file.read_bytes() for file in Path().iterdir()}
    assert cause in run("render", *words, *SMALL, status=2)
    assert {file: file.read_bytes() for file in Path().iterdir()} == before


@pytest.mark.parametrize("words", [("in.mkv", "-o", "a.png"), (KNOT, "--turntable=2", "-o", "a.mkv")])
def test_a_missing_ffmpeg_is_named(words):
    film("in.mkv", moving_square(1))
    alone = shutil.copy(PROGRAM, Path.cwd())
    assert "need the ffmpeg program" in run("render", *words, status=2, program=alone, env={"PATH": str(Path.cwd())})
    assert not list(Path().glob("a*"))
