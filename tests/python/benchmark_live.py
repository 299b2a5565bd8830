"""Times a PictureSolver on a picture with depth that pans: benchmark_live.py PICTURE DEPTH [SETTING=VALUE ...]

It needs Pillow. The arrays are on the GPU if PyTorch has one.
"""

import importlib.util
import sys
import time

import numpy as np
from PIL import Image

import holosum

PICTURES, PAN = 12, 3


def main(picture, depth, *settings):
    place, wait = np.asarray, lambda: None
    if importlib.util.find_spec("torch") and (torch := importlib.import_module("torch")).cuda.is_available():
        place, wait = lambda array: torch.from_numpy(array).cuda(), torch.cuda.synchronize
    arrays = np.asarray(Image.open(picture).convert("RGB")), np.asarray(Image.open(depth))
    stream = [[place(np.roll(array, PAN * number, 1)) for array in arrays] for number in range(PICTURES)]
    usual = {"laser": "rgb", "depth_range": "7mm,13mm", "fill": 1, "bench": "ideal"}
    for steps in (None, 0):
        solver = holosum.PictureSolver(**usual | dict(setting.split("=", 1) for setting in settings))
        frames, times = None, []
        for own in stream:
            wait()
            start = time.perf_counter()
            frames = solver.update(*own, steps=steps, out=frames)
            wait()
            times.append(1e3 * (time.perf_counter() - start))
        report = solver.report
        print(f"steps={steps} on {report.device}: {np.median(times[1:]):.1f} ms, and at last {report.psnr_db} dB")


if __name__ == "__main__":
    main(*sys.argv[1:])
