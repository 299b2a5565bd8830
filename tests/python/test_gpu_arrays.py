"""PyTorch's and CuPy's arrays. These need a GPU, and those libraries."""

import gc
from pathlib import Path

import numpy as np
import pytest

import holosum

SIZE = (201, 120)
KNOT = Path(__file__).parents[2] / "assets/scenes/knot.ply"


class Torch:
    def __init__(self):
        self.module = torch = pytest.importorskip("torch")
        self.upload = lambda array: torch.from_numpy(array).cuda()
        self.download = lambda array: array.cpu().numpy()
        self.is_ours = lambda array: isinstance(array, torch.Tensor) and array.is_cuda
        self.stream = lambda: torch.cuda.stream(torch.cuda.Stream())
        self.dawdle = lambda: torch.cuda._sleep(200_000_000)


class Cupy:
    def __init__(self):
        self.module = cupy = pytest.importorskip("cupy")
        self.upload, self.download = cupy.asarray, cupy.asnumpy
        self.is_ours = lambda array: isinstance(array, cupy.ndarray)
        self.stream = lambda: cupy.cuda.Stream(non_blocking=True)
        source = "__global__ void wait() { for (auto t = clock64(); clock64() - t < 200000000;); }"
        kernel = cupy.RawKernel(f'extern "C" {source}', "wait")
        self.dawdle = lambda: kernel((1,), (1,), ())


@pytest.fixture(params=[Torch, Cupy])
def library(request, gpu):
    return request.param()


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize("settings", [{}, {"laser": "rgb", "bits": 10}, {"encoding": "binary-amplitude"}])
def test_arrays_stay_and_give_numpys_bytes(library, table, dtype, settings):
    table = table.astype(dtype)
    ours, numpys = library.upload(table), table
    evaluator = holosum.Evaluator(size=SIZE, focus=[0.02, 0.03], **settings)
    for stage in (evaluator.evaluate, evaluator.encode, evaluator.reconstruct):
        ours, numpys = stage(ours), stage(numpys)
        assert library.is_ours(ours)
        assert library.download(ours).tobytes() == numpys.tobytes()


def test_host_values_and_models_follow_the_gpus_arrays(library, table):
    points = library.upload(table)[:, :3]
    field = holosum.evaluate(points, 0.1, table[:, 4].tolist(), SIZE)
    assert np.array_equal(library.download(field), holosum.evaluate(table[:, :3], 0.1, table[:, 4], SIZE))
    assert holosum.evaluate(points, size=SIZE, units="model", out=field) is field
    assert np.array_equal(library.download(field), holosum.evaluate(table[:, :3], size=SIZE, units="model"))
    with pytest.raises(holosum.InputError, match="on cuda:0, but device is cpu"):
        holosum.evaluate(points, size=SIZE, device="cpu")


@pytest.mark.parametrize("own_stream", [False, True])
def test_calls_wait_for_the_callers_stream(library, table, own_stream):
    expected = holosum.evaluate(table[:, :3], size=SIZE)

    def check():
        late = library.upload(table[:, :3].copy())
        for _ in range(2):  # The first round loads kernels, which waits for the whole device.
            points, out = late * 0, library.upload(expected * 0)
            library.dawdle()
            points += late
            out += 1
            holosum.evaluate(points, size=SIZE, out=out)
            assert np.array_equal(library.download(out), expected)

    if own_stream:
        with library.stream():
            check()
    else:
        check()


def test_results_outlive_the_evaluator(library, table):
    evaluator = holosum.Evaluator(size=SIZE)
    field = evaluator.evaluate(library.upload(table))
    evaluator.evaluate(library.upload(table[:9]))
    del evaluator
    gc.collect()
    assert np.array_equal(library.download(field), holosum.evaluate(table, size=SIZE))


def test_the_libraries_mix(gpu, table):
    expected = holosum.evaluate(table, size=SIZE)
    for first, second in ((Torch(), Cupy()), (Cupy(), Torch())):
        field = holosum.evaluate(first.upload(table[:, :3]), second.upload(table[:, 3]), table[:, 4], SIZE)
        assert first.is_ours(field) and np.array_equal(first.download(field), expected)


def test_a_call_leaves_its_work_queued_where_the_host_needs_nothing_of_it(gpu, table):
    torch = Torch()
    plan = holosum.Plan(torch.upload(table[:, :3]), size=SIZE, engine="direct")
    weights = torch.upload(table[:, 3])

    def stages():
        field = plan.forward(weights)
        return field, plan.adjoint(field), holosum.reconstruct(field)

    expected = stages()
    with torch.stream():
        stages()  # The stream's first allocations.
        torch.dawdle()
        results = stages()
        assert not torch.module.cuda.current_stream().query()
        assert all(map(torch.module.equal, results, expected))
    plan.forward(weights)
    assert plan.report.evaluate_ms > 0


def test_plans_and_colours_stay_on_the_gpu(library, table):
    weights, colours = (table[:, 3] * np.exp(1j * table[:, 4])).astype(np.complex64), table[:, [3, 3, 3]] ** [1, 2, 3]
    ours, numpys = holosum.Plan(library.upload(table[:, :3]), size=SIZE), holosum.Plan(table[:, :3], size=SIZE)
    values = ours.adjoint(ours.forward(library.upload(weights)))
    assert library.is_ours(values) and np.array_equal(library.download(values), numpys.adjoint(numpys.forward(weights)))
    field = holosum.evaluate(library.upload(table[:, :3]), colours=library.upload(colours), size=SIZE, laser="rgb")
    assert np.array_equal(
        library.download(field), holosum.evaluate(table[:, :3], colours=colours, size=SIZE, laser="rgb")
    )


@pytest.mark.filterwarnings("ignore::holosum.Note")
def test_a_streams_pictures_stay_and_give_numpys_bytes(library):
    random = np.random.default_rng(0)
    picture, depth = random.integers(0, 256, (60, 100, 3), np.uint8), random.uniform(1, 2, (6, 10))
    ours, numpys = (holosum.PictureSolver(size=SIZE, laser="rgb", depth_range=(2e-3, 3e-3)) for _ in range(2))
    for _ in range(2):
        with library.stream():
            library.dawdle()
            frames = ours.update(library.upload(picture), library.upload(depth))
            assert library.is_ours(frames)
            assert np.array_equal(library.download(frames), numpys.update(picture, depth))


@pytest.mark.filterwarnings("ignore::holosum.Note")
def test_a_card_that_is_short_of_memory_still_optimises_4k_in_colour(gpu):
    cupy = pytest.importorskip("cupy")
    settings = {"size": (3840, 2160), "pitch": 3.74e-6, "distance": 0.2, "laser": "rgb", "device": "cuda"}

    def render():
        free = cupy.cuda.runtime.memGetInfo()[0]
        with holosum.Evaluator(**settings) as evaluator:
            evaluator.render(KNOT)
            return evaluator.report.psnr_db, free - cupy.cuda.runtime.memGetInfo()[0]

    usual_db, usual_bytes = render()
    assert usual_bytes < 6e9
    taken = cupy.cuda.runtime.malloc(cupy.cuda.runtime.memGetInfo()[0] - int(0.8 * usual_bytes))
    try:
        assert render()[0] > usual_db - 0.5
    finally:
        cupy.cuda.runtime.free(taken)
    print(f"{usual_bytes / 1e9:.2f} GB")
