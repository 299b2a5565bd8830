"""What a call from Python adds to the engine's time: ./dev python tests/python/benchmark.py"""

import argparse
import importlib.util
import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import holosum

# Points, size, pitch, and the range of depths.
SCENES = {
    "small": (100, (256, 256), 8e-6, (0.1, 0.15)),
    "hd": (100_000, (1920, 1080), 8e-6, (0.1, 0.15)),
    "uhd": (1_000_000, (3840, 2160), 3.74e-6, (0.2, 0.25)),
    "dense": (10_000_000, (3840, 2160), 3.74e-6, (0.2, 0.25)),
}


def libraries() -> Iterator[tuple[str, Callable[[Any], Any]]]:
    yield "numpy", np.asarray
    holosum.encode(pattern="ramp", size=(8, 8))
    if holosum.report().device == "cpu":
        return
    if importlib.util.find_spec("torch"):
        torch = importlib.import_module("torch")
        yield "torch", lambda array: torch.from_numpy(array).cuda()
    if importlib.util.find_spec("cupy"):
        yield "cupy", importlib.import_module("cupy").asarray


def timed(repeats: int, function: Callable[..., Any], *arrays: Any, **settings: Any) -> tuple[float, float]:
    """The medians, in ms, of the engine's time and of the rest of the call's."""
    engine, rest = [], []
    for _ in range(repeats + 2):
        start = time.perf_counter()
        function(*arrays, **settings)
        whole = 1e3 * (time.perf_counter() - start)
        engine.append(holosum.report().evaluate_ms)
        rest.append(whole - engine[-1])
    return statistics.median(engine[2:]), statistics.median(rest[2:])


def measure(name: str, repeats: int) -> None:
    count, size, pitch, (near, far) = SCENES[name]
    x, y = 0.4 * pitch * np.array(size)
    random = np.random.default_rng(0)
    sources = random.uniform([-x, -y, -far], [x, y, -near], (count, 3)), random.random(count), random.random(count)
    for library, upload in libraries():
        arrays = [upload(array.astype(np.float32)) for array in sources]
        engine, added = timed(repeats, holosum.evaluate, *arrays, size=size, pitch=pitch, wavelength=532e-9)
        field = holosum.evaluate(arrays[0], size=size, pitch=pitch)
        _, with_out = timed(repeats, holosum.evaluate, *arrays, size=size, pitch=pitch, out=field)
        _, encode = timed(repeats, holosum.encode, field, pitch=pitch)
        _, reconstruct = timed(3, holosum.reconstruct, holosum.encode(field), pitch=pitch, focus=near)
        figures = "".join(f"{ms:12.3f}" for ms in (engine, added, with_out, encode, reconstruct))
        print(f"{name:8}{library:8}{holosum.report().device:8}{figures}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", default=["small", "hd"], help=", ".join(SCENES))
    parser.add_argument("--repeats", type=int, default=21)
    arguments = parser.parse_args()
    print(f"{'ms':24}" + "".join(f"{title:>12}" for title in ("engine", "added", "with out=", "encode", "reconstruct")))
    for name in arguments.scenes:
        measure(name, arguments.repeats)


if __name__ == "__main__":
    main()
