"""Writes the sample scenes into the folder that holds this file."""

import struct
import zlib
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


def write_png(name: str, pixels: NDArray[np.uint8]) -> None:
    """Of red, green and blue. Each row is stored as its difference from the one above."""
    height, width, _ = pixels.shape
    rows = np.diff(pixels, axis=0, prepend=np.uint8(0)).reshape(height, -1)
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0),
        b"IDAT" + zlib.compress(np.insert(rows, 0, 2, axis=1).tobytes(), 9),
        b"IEND",
    ]
    body = b"".join(struct.pack(">I", len(own) - 4) + own + struct.pack(">I", zlib.crc32(own)) for own in chunks)
    (FOLDER / name).write_bytes(b"\x89PNG\r\n\x1a\n" + body)


def write_marbles(width: int = 960, height: int = 540) -> None:
    """Striped marbles on a chequered floor, traced with four rays a pixel. The right half is the depth map."""
    x, y = np.meshgrid(*((np.arange(2 * n) + 0.5 - n) / (2 * width) for n in (width, height)))
    rays = unit(np.stack([x, -y - 0.5, np.full_like(x, 1.3)], -1))
    eye, sun = np.array([0, 4.2, 0]), unit(np.array([-0.5, 0.8, -0.45]))
    marbles = [
        np.array([across, 0.8, along])
        for across, along in ((-1.7, 8), (1.4, 8.8), (-0.5, 11.2), (3.2, 12.6), (-3.6, 14))
    ]

    def reach(start: Array, direction: Array, centre: Array) -> Array:
        along = np.sum((centre - start) * direction, -1)
        inside = along**2 - np.sum((centre - start) ** 2, -1) + centre[1] ** 2
        return np.asarray(np.where((inside > 0) & (along > 0), along - np.sqrt(np.abs(inside)), np.inf))

    reaches = np.stack([reach(eye, rays, centre) for centre in marbles] + [-eye[1] / rays[..., 1]])
    seen, points = reaches.argmin(0), eye + reaches.min(0)[..., None] * rays
    squares = (np.floor(2 * points[..., 0]) + np.floor(2 * points[..., 2])) % 2
    colours, normals = (0.08 + 0.3 * squares)[..., None] * np.ones(3), np.broadcast_to([0.0, 1, 0], rays.shape).copy()
    for number, centre in enumerate(marbles):
        own = unit(points[seen == number] - centre)
        stripes = np.sin(22 * own @ unit(np.array([np.cos(2 * number), 1, np.sin(2 * number)]))) > 0.4
        normals[seen == number] = own
        colours[seen == number] = np.where(stripes[:, None], 0.9, rainbow(np.array(number / 5)) ** 3)
    lit = np.all([np.isinf(reach(points + 1e-6 * normals, sun, centre)) for centre in marbles], 0)
    light = colours * (0.25 + 0.75 * lit * np.clip(normals @ sun, 0, 1))[..., None]
    picture = light.reshape(height, 2, width, 2, 3).mean((1, 3)) ** (1 / 2.2)
    nearness = 1 / points[::2, ::2, 2:].repeat(3, -1)
    depth = (nearness - nearness.min()) / np.ptp(nearness)
    write_png("marbles.png", np.rint(255 * np.concatenate([picture, depth], 1)).astype(np.uint8))


if __name__ == "__main__":
    write_knot()
    write_ball()
    write_focus_rings()
    write_two_sources()
    write_marbles()
