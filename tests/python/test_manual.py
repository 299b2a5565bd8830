"""The manual's first steps work as they are written."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

PROGRAM = os.environ.get("HOLOSUM_PROGRAM")
ROOT = Path(__file__).parents[2]
WALKS = dict(walk.split("\n", 1) for walk in (ROOT / "docs/start.md").read_text().split("\n## ")[1:])
pytestmark = pytest.mark.skipif(not PROGRAM, reason="HOLOSUM_PROGRAM does not name the application")


@pytest.fixture
def walk(tmp_path, monkeypatch, device):
    """Runs a walk's commands, checks that the files it names are there, and returns its render's report."""
    monkeypatch.chdir(tmp_path)
    Path("assets").symlink_to(ROOT / "assets")

    def run(title):
        for line in re.findall(r"^holosum (.*)", WALKS[title], re.MULTILINE):
            report = ["--report", "report.json"] if line.startswith("render") else []
            subprocess.run([PROGRAM, *shlex.split(line), *report, "--device", device], check=True)
        for name in re.findall(r"`([\w.-]+\.(?:png|toml))`", WALKS[title]):
            assert Path(name).stat().st_size > 0
        return json.loads(Path("report.json").read_text())

    return run


def test_a_picture(walk):
    assert walk("A picture on a modulator")["picture"]["psnr_db"] > 24


def test_a_spot_array(walk):
    assert walk("A spot array")["spots"]["uniformity"] > 0.99
    assert Path("traps-seen.png").exists()


def test_a_print(walk):
    walk("A print")
    assert len({view.read_bytes() for view in Path().glob("view-*.png")}) == 3
