"""Writes the sample scenes into the folder that holds this file."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
FOLDER = Path(__file__).parent


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def rainbow(turns: Array) -> Array:
    """A closed loop of hues with no dark stretch, so that each laser alone shows the whole shape."""
    return np.asarray(0.62 + 0.38 * np.cos(2 * np.pi * (turns[..., None] - np.array([0, 1 / 3, 2 / 3]))))


def write_ply(name: str, positions: Array, normals: Array, colours: Array, quads: NDArray[np.int_] | None) -> None:
    vertices = np.zeros(len(positions), [("position", "<f4", 3), ("normal", "<f4", 3), ("colour", "u1", 3)])
    vertices["position"], vertices["normal"], vertices["colour"] = positions, normals, np.rint(255 * colours)
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(vertices)}"]
    header += [f"property float {axis}" for axis in ("x", "y", "z", "nx", "ny", "nz")]
    header += [f"property uchar {channel}" for channel in ("red", "green", "blue")]
    body = vertices.tobytes()
    if quads is not None:
        faces = np.zeros(len(quads), [("count", "u1"), ("corners", "<u2", 4)])
        faces["count"], faces["corners"] = 4, quads
        header += [f"element face {len(faces)}", "property list uchar ushort vertex_indices"]
        body += faces.tobytes()
    (FOLDER / name).write_bytes("\n".join([*header, "end_header", ""]).encode() + body)


def write_knot(along: int = 300, around: int = 36) -> None:
    """A trefoil knot as a rope of three twisted strands."""
    t, angle = np.meshgrid(*(2 * np.pi * np.arange(n) / n for n in (along, around)), indexing="ij")
    centre = np.stack([np.sin(t) + 2 * np.sin(2 * t), 2 * np.cos(2 * t) - np.cos(t), -1.2 * np.sin(3 * t)], -1)

    def slope(values: Array, axis: int) -> Array:
        return np.roll(values, -1, axis) - np.roll(values, 1, axis)

    tangent = unit(slope(centre, 0))
    side = unit(np.cross(tangent, [0, 0, 1]))
    up = np.cross(tangent, side)
    radius = 0.52 * (1 + 0.13 * np.cos(3 * angle + 18 * t))
    positions = centre + (radius * np.cos(angle))[..., None] * side + (radius * np.sin(angle))[..., None] * up
    normals = unit(np.cross(slope(positions, 1), slope(positions, 0)))

    index = np.arange(along * around).reshape(along, around)
    corners = [index, np.roll(index, -1, 1), np.roll(index, (-1, -1), (0, 1)), np.roll(index, -1, 0)]
    colours = rainbow(t / (2 * np.pi))
    quads = np.stack(corners, -1).reshape(-1, 4)
    write_ply("knot.ply", positions.reshape(-1, 3), normals.reshape(-1, 3), colours.reshape(-1, 3), quads)


def write_ball(count: int = 12000) -> None:
    """A beach ball as bare points, spread evenly on a Fibonacci spiral, as a scanner might give it."""
    height = 1 - (2 * np.arange(count) + 1) / count
    turns = np.arange(count) * (np.sqrt(5) - 1) / 2 % 1
    ring = np.sqrt(1 - height**2)
    positions = np.stack([ring * np.cos(2 * np.pi * turns), height, ring * np.sin(2 * np.pi * turns)], -1)
    colours = rainbow(np.floor(8 * (turns + 0.15 * height)) * 3 / 8)
    write_ply("ball.ply", positions, positions, colours, None)


def write_table(name: str, header: str, rows: Array) -> None:
    np.savetxt(FOLDER / name, np.round(rows, 4) + 0.0, fmt="%g", delimiter=",", header=header, comments="")


def write_focus_rings(count: int = 120) -> None:
    """Three rings, 100, 150 and 200 mm behind the hologram: one is sharp at a time."""
    angle = 2 * np.pi * np.arange(count) / count
    rings = [
        np.stack([x + 1.5 * np.cos(angle), 1.5 * np.sin(angle), np.full(count, z)], -1)
        for x, z in ((-4, -100), (0, -150), (4, -200))
    ]
    write_table("focus_rings.csv", "x_mm,y_mm,z_mm", np.concatenate(rings))


def write_two_sources() -> None:
    """Young's experiment: at 532 nm, fringes 106.4 um apart."""
    write_table(
        "two_sources.csv", "x_mm,y_mm,z_mm,amplitude,phase", np.array([[x, 0, -200, 1, 0] for x in (-0.5, 0.5)])
    )


if __name__ == "__main__":
    write_knot()
    write_ball()
    write_focus_rings()
    write_two_sources()
