"""Writes a small valid file of each form into a folder, for the fuzzer to start from."""

import io
import struct
import sys
from pathlib import Path

import numpy as np

# As in fuzz_readers.cpp.
PARSERS = ["ply", "pcd", "txt", "pts", "npy", "las", "obj", "off", "stl", "table", "levels"]
XYZ = "property float x\nproperty float y\nproperty float z\n"
RGB = "property uchar red\nproperty uchar green\nproperty uchar blue\n"
INDICES = "property list uchar int vertex_indices\n"
POINTS = np.array([[0, 0.5, 1], [2, -3, 4], [5, 6, -7.5]], "<f4")


def ply(form, elements, body):
    return f"ply\nformat {form} 1.0\n{elements}end_header\n".encode() + body


def plys():
    mesh = f"element vertex 3\n{XYZ}{RGB}element face 1\n{INDICES}"
    yield ply("ascii", mesh, b"0 0 0 1 2 3\n1 0 0 4 5 6\n0 nan 0 7 8 9\n3 0 1 2\n")
    yield ply("binary_big_endian", mesh, struct.pack(">3f3B", 1, 2, 3, 4, 5, 6) * 3 + struct.pack(">B3i", 3, 0, 1, 2))
    textured = f"comment TextureFile a\nelement vertex 3\n{XYZ}element face 1\n{INDICES}{RGB}"
    textured += "property list uchar float texcoord\nproperty int texnumber\n"
    yield ply("ascii", textured, b"0 0 0\n1 0 0\n0 1 0\n3 0 1 2 9 9 9 6 0 0 1 0 0 1 0\n")
    strips = f"element tristrips 1\n{INDICES}element vertex 3\n{XYZ}property list uchar short more\n"
    body = struct.pack("<B4i", 4, 0, 1, 2, -1) + struct.pack("<3fBh", 1, 2, 3, 1, 4) * 3
    yield ply("binary_little_endian", strips, body)
    openholo = f"element color 1\nproperty int channel\nelement vertex 3\nproperty uint face_idx\n{XYZ}"
    yield ply("ascii", openholo + "property double phase\n", b"1\n" + b"0 1 2 3 4\n" * 3)
    yield ply("ascii", f"element vertex 1\n{XYZ}" + "".join(f"property half f_dc_{i}\n" for i in range(3)), b"1 " * 6)
    bounds = "".join(f"property float {end}_{axis}\n" for end in ("min", "max") for axis in "xyz")
    splats = f"element chunk 1\n{bounds}element vertex 1\nproperty uint packed_position\nproperty uint packed_color\n"
    yield ply("binary_little_endian", splats, POINTS[:2].tobytes() + bytes(range(8)))


def pcds():
    header = b"FIELDS x y z rgb\nSIZE 4 4 4 4\nTYPE F F F U\nCOUNT 1 1 1 1\nWIDTH 2\nHEIGHT 1\nPOINTS 2\nDATA "
    data = POINTS.tobytes()[:32]
    yield header + b"ascii\n1 2 3 255\nnan nan nan 0\n"
    yield header + b"binary\n" + data
    yield header + b"binary_compressed\n" + struct.pack("<2IB", 33, 32, 31) + data


def npys():
    structured = np.zeros(2, [("xyz", ">f8", (3,)), ("name", "U2"), ("rgb", "u1", (3,)), ("phase", "f2")])
    fortran = np.asfortranarray(np.ones((2, 2, 3), "c8"))
    for array in (POINTS, np.hstack([POINTS, POINTS]), np.ones((2, 5)), np.ones((3, 20), "u1"), structured, fortran):
        file = io.BytesIO()
        np.save(file, array)
        yield file.getvalue()


def las():
    header = bytearray(b"LASF".ljust(227, b"\0"))
    header[24:26] = (1, 2)
    struct.pack_into("<IIBHI", header, 96, 227, 0, 2, 26, 2)
    struct.pack_into("<6d", header, 131, 0.01, 0.01, 0.01, 6e5, 4e6, 0)
    return bytes(header) + bytes(range(52))


TEXTS = [
    b"1 2 3\n4 5 6\n",
    b'\xef\xbb\xbfTitle\r\n"X [mm]";"Y [mm]";"Z [mm]";R;G;B\r\n;;\r\n1,5;2;3;4;5;6\r\n;;;1;2;3\r\n',
    b"x,y,z,amplitude,phase (deg),wavelength\nmm,mm,mm\n1,2,3,1,90,532\n",
    b"2\n1 2 3 -9 10 20 30 0 0 1\n4 5 6 -8 40 50 60 0.6 0.8 0\n1\n7 8 9 -7 1 2 3 1 0 0\n",
    b"# POINT3D_ID, X, Y, Z, R, G, B, ERROR\n1 .1 .2 .3 4 5 6 .7 1 2\n2 .1 .2 .3 4 5 6 .7 1 2 3 4\n",
    b"//x\ty\tz\trgb\r1\t2\t3\t4.2e6\r",
]
SEEDS = {
    "ply": plys(),
    "pcd": pcds(),
    "txt": TEXTS,
    "pts": TEXTS,
    "npy": npys(),
    "las": [las()],
    "obj": [b"v 600000 0 0 1 0 0\nv 1 0 0\nv 0 1 0\nf 1/1 2/1 3/1\n"],
    "off": [b"OFF3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n"],
    "stl": [b"solid\nvertex 1 2 3\nendsolid\n", bytes(80) + struct.pack("<I", 1) + bytes(50)],
    "table": [*TEXTS, b"grey,phase\nlevel,[deg]\n2,\n0,0\n96,166\n"],
    "levels": [b"Y/X,0,1\n0,7,8\n1,4,5\n", b"Title\r\n;1;2;3\r\n1;7;8;9\r\n", b"7 8\n4 5\n"],
}

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
for choice, parser in enumerate(PARSERS):
    for index, seed in enumerate(SEEDS[parser]):
        (folder / f"seed-{parser}-{index}").write_bytes(bytes([choice]) + seed)
