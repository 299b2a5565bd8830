import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import holosum

SIZE = (200, 150)


def test_threads_share_the_plain_functions(table, device):
    def job(seed):
        frame = holosum.encode(holosum.evaluate(table[:, :3], size=SIZE, seed=seed, device=device), device=device)
        return holosum.reconstruct(frame, focus=0.025, device=device)

    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(job, range(12)))
    assert all(np.array_equal(image, job(seed)) for seed, image in enumerate(together))


@pytest.mark.parametrize("as_scene", [False, True])
def test_ctrl_c_from_another_thread_ends_a_long_sum(table, device, as_scene, tmp_path):
    """The other thread can run only if the GIL is free, and the sum would take an hour on a CPU."""
    points = np.tile(table[:, :3], (10_000, 1))
    if as_scene:
        np.save(tmp_path / "points.npy", points)
        points = holosum.load(tmp_path / "points.npy")
    evaluator = holosum.Evaluator(device=device, size=SIZE, units="m")
    before = evaluator.evaluate(table)
    report = evaluator.report
    threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        evaluator.evaluate(points, size=(4096, 4096), band_limit=None, engine="direct")
    assert evaluator.report is report
    assert np.array_equal(evaluator.evaluate(table), before)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_starts_afresh(table):
    settings = {"size": (512, 512), "device": "cpu", "threads": 2}
    expected = holosum.evaluate(table, **settings)
    child = os.fork()
    if child == 0:
        signal.alarm(60)
        try:
            os._exit(int(not np.array_equal(holosum.evaluate(table, **settings), expected)))
        finally:
            os._exit(2)
    assert os.waitpid(child, 0)[1] == 0
