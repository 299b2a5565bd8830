import os

import numpy as np
import pytest

import holosum


@pytest.fixture(scope="session")
def gpu():
    try:
        holosum.encode(pattern="ramp", size=(8, 8), device="cuda")
    except holosum.DeviceError as error:
        if "HOLOSUM_REQUIRE_GPU" in os.environ:
            raise
        pytest.skip(f"no GPU: {error}")


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda":
        request.getfixturevalue("gpu")
    return request.param


@pytest.fixture
def table():
    """x, y, z, amplitude and phase, the phase being of many turns."""
    return np.random.default_rng(1).uniform([-3e-4, -2e-4, -0.03, 0.1, -1e4], [3e-4, 2e-4, -0.02, 1, 1e4], (200, 5))
