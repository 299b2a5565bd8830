"""The time of each call from Python: ./dev python tests/python/benchmark.py"""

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
    "shallow": (100_000, (1920, 1080), 8e-6, (0.01, 0.02)),
    "near": (1_000_000, (1920, 1080), 8e-6, (0.001, 0.007)),
    "dense": (10_000_000, (3840, 2160), 3.74e-6, (0.2, 0.25)),
}


TITLES = (
    "evaluate",
    "with out=",
    "colours=",
    "Plan",
    "forward",
    "reported",
    "adjoint",
    "reported",
    "gradients",
    "encode",
    "reconstruct",
)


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


def finish(array: Any) -> None:
    """Waits for a result that may still be queued on a GPU."""
    if hasattr(array, "is_cuda"):
        importlib.import_module("torch").cuda.synchronize()
    elif hasattr(array, "__cuda_array_interface__"):
        array.device.synchronize()


def timed(repeats: int, function: Callable[..., Any], *arrays: Any, **settings: Any) -> float:
    """The median, in ms, from the call to its finished result."""
    times = []
    for _ in range(repeats + 2):
        start = time.perf_counter()
        finish(function(*arrays, **settings))
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times[2:])


def engine_ms(repeats: int, function: Callable[..., Any], *arrays: Any) -> float:
    """The median that the calls report."""
    times = []
    for _ in range(repeats):
        function(*arrays)
        times.append(holosum.report().evaluate_ms)
    return statistics.median(times)


def both_passes(points: Any, amplitude: Any, phase: Any, gradient: Any, **settings: Any) -> Any:
    leaves = [array.detach().requires_grad_() for array in (points, amplitude, phase)]
    holosum.evaluate(*leaves, **settings).backward(gradient)
    return leaves[0].grad


def measure(name: str, repeats: int) -> None:
    count, size, pitch, (near, far) = SCENES[name]
    x, y = 0.4 * pitch * np.array(size)
    random = np.random.default_rng(0)
    sources = random.uniform([-x, -y, -far], [x, y, -near], (count, 3)), random.random(count), 7 * random.random(count)
    settings: dict[str, Any] = {"size": size, "pitch": pitch}
    for library, upload in libraries():
        arrays = [upload(array.astype(np.float32)) for array in sources]
        weights = upload((sources[1] * np.exp(1j * sources[2])).astype(np.complex64))
        colours = upload(random.random((count, 3), np.float32))
        field, plan = holosum.evaluate(*arrays, **settings), holosum.Plan(arrays[0], **settings)
        figures = [
            timed(repeats, holosum.evaluate, *arrays, **settings),
            timed(repeats, holosum.evaluate, *arrays, **settings, out=field),
            timed(repeats, holosum.evaluate, arrays[0], colours=colours, laser="rgb", **settings),
            timed(repeats, holosum.Plan, arrays[0], **settings),
            timed(repeats, plan.forward, weights),
            engine_ms(repeats, plan.forward, weights),
            timed(repeats, plan.adjoint, field),
            engine_ms(repeats, plan.adjoint, field),
            timed(repeats, both_passes, *arrays, field, **settings) if library == "torch" else np.nan,
            timed(repeats, holosum.encode, field, pitch=pitch),
            timed(3, holosum.reconstruct, holosum.encode(field), pitch=pitch, focus=near),
        ]
        print(f"{name:8}{library:8}{holosum.report().device:8}" + "".join(f"{ms:12.3f}" for ms in figures), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", default=["small", "hd"], help=", ".join(SCENES))
    parser.add_argument("--repeats", type=int, default=21)
    arguments = parser.parse_args()
    print(f"{'ms':24}" + "".join(f"{title:>12}" for title in TITLES))
    for name in arguments.scenes:
        measure(name, arguments.repeats)


if __name__ == "__main__":
    main()
