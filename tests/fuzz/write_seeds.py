"""Writes a small valid file of each form into a folder, for the fuzzer to start from."""

import base64
import gzip
import io
import json
import struct
import sys
import zlib
from pathlib import Path

import numpy as np

# As in fuzz_readers.cpp.
PARSERS = ["ply", "pcd", "txt", "pts", "npy", "las", "obj", "off", "stl", "table", "levels"]
PARSERS += ["splat", "spz", "glb", "png", "depth", "xml"]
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
    packed = splats + "property uint packed_scale\nproperty uint packed_rotation\nelement sh 1\n"
    packed += "".join(f"property uchar f_rest_{i}\n" for i in range(9))
    yield ply("binary_little_endian", packed, POINTS[:2].tobytes() + bytes(range(25)))
    counts = {"f_dc": 3, "f_rest": 9, "scale": 3, "rot": 4}
    gaussian = "".join(f"property float {name}_{i}\n" for name, count in counts.items() for i in range(count))
    yield ply("ascii", f"element vertex 2\n{XYZ}{gaussian}property float opacity\n", b"1 " * 23 + b"\n" + b"nan " * 23)


def pcds():
    header = b"FIELDS x y z rgb\nSIZE 4 4 4 4\nTYPE F F F U\nCOUNT 1 1 1 1\nWIDTH 2\nHEIGHT 1\nPOINTS 2\nDATA "
    data = POINTS.tobytes()[:32]
    yield header + b"ascii\n1 2 3 255\nnan nan nan 0\n"
    yield header + b"binary\n" + data
    yield header + b"binary_compressed\n" + struct.pack("<2IB", 33, 32, 31) + data


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def npys():
    structured = np.zeros(2, [("xyz", ">f8", (3,)), ("name", "U2"), ("rgb", "u1", (3,)), ("phase", "f2")])
    fortran = np.asfortranarray(np.ones((2, 2, 3), "c8"))
    zeros = np.vstack([np.zeros((2, 3), "u1"), np.ones((16, 3), "u1")])
    tables = (POINTS, np.hstack([POINTS, POINTS]), np.ones((2, 5)), np.ones((3, 20), "u1"), zeros)
    planes = (np.eye(16, dtype="u1"), -np.eye(16, dtype="i1"), np.ones((16, 16, 2), "u1"))
    return map(npy, (*tables, *planes, structured, fortran))


def las():
    header = bytearray(b"LASF".ljust(227, b"\0"))
    header[24:26] = (1, 2)
    struct.pack_into("<IIBHI", header, 96, 227, 0, 2, 26, 2)
    struct.pack_into("<6d", header, 131, 0.01, 0.01, 0.01, 6e5, 4e6, 0)
    return bytes(header) + bytes(range(52))


def spzs():
    axes = struct.pack("<3I", 0xADBE0003, 4, 6)
    for version, size in ((1, 25), (2, 28), (3, 29)):
        yield gzip.compress(b"NGSP" + struct.pack("<2I4B", version, 1, 1, 12, 2, 0) + bytes(range(size)) + axes, 0)
    sizes = (9, 1, 3, 3, 4, 9)
    # Zstandard frames of one raw block each.
    frames = [struct.pack("<I2BHB", 0xFD2FB528, 0x20, size, 8 * size + 1, 0) + bytes(range(size)) for size in sizes]
    table = b"".join(struct.pack("<2Q", size + 9, size) for size in sizes)
    yield b"NGSP" + struct.pack("<2I4BI12x", 4, 1, 1, 12, 2, 6, 44) + axes + table + b"".join(frames)


def glbs():
    def accessor(kind, component=5121, count=3, **more):
        return {"bufferView": 0, "componentType": component, "count": count, "type": kind, **more}

    sparse = {"count": 1, "indices": {"bufferView": 0, "componentType": 5121}, "values": {"bufferView": 0}}
    texture = {"index": 0, "extensions": {"KHR_texture_transform": {"scale": [2, 2], "rotation": 1}}}
    meshopt = {"buffer": 0, "byteLength": 64, "byteStride": 4, "count": 3, "mode": "ATTRIBUTES", "filter": "OCTAHEDRAL"}
    for view in ({}, {"extensions": {"EXT_meshopt_compression": meshopt}}):
        document = {
            "extensionsRequired": ["KHR_mesh_quantization"],
            "nodes": [{"mesh": 0, "skin": 0}],
            "skins": [{"joints": [0], "inverseBindMatrices": 3}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "indices": 2, "material": 0}]}],
            "materials": [{"pbrMetallicRoughness": {"baseColorTexture": texture}}],
            "textures": [{"source": 0}],
            "images": [{"bufferView": 0}],
            "accessors": [
                accessor("VEC3", sparse=sparse),
                accessor("VEC2", 5122, normalized=True),
                accessor("SCALAR"),
                accessor("MAT4", 5126, 1),
            ],
            "bufferViews": [{"buffer": 0, "byteLength": 64, **view}],
            "buffers": [{}],
        }
        text = json.dumps(document, separators=",:").encode()
        body = struct.pack("<I", len(text)) + b"JSON" + text + struct.pack("<I", 64) + b"BIN\0" + bytes(range(64))
        yield b"glTF" + struct.pack("<2I", 2, 12 + len(body)) + body
        document["buffers"] = [{"uri": "data:;base64," + "A" * 88}]
        yield json.dumps(document, separators=",:").encode()


def posed_gltfs():
    """Every accessor reads the same four rows of four floats."""
    kinds = ["VEC3", "VEC4", "SCALAR"]
    accessors = [{"bufferView": 0, "componentType": 5126, "count": 3, "type": kind} for kind in kinds]
    data = base64.b64encode(np.eye(4, dtype="<f4").tobytes()).decode()
    instances = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0, "ROTATION": 1}}}
    skinned = {"attributes": {"POSITION": 0, "NORMAL": 0, "JOINTS_0": 1, "WEIGHTS_0": 1}, "targets": [{"POSITION": 0}]}
    parts = {"ROTATION": 1, "SCALE": 0, "OPACITY": 2, "SH_DEGREE_0_COEF_0": 0}
    parts |= {f"SH_DEGREE_1_COEF_{i}": 0 for i in range(3)}
    splats = {
        "attributes": {"POSITION": 0} | {f"KHR_gaussian_splatting:{name}": index for name, index in parts.items()},
        "extensions": {"KHR_gaussian_splatting": {"colorSpace": "lin_rec709_display"}},
    }
    for primitive in (skinned, splats):
        document = {
            "nodes": [{"mesh": 0, "skin": 0, "children": [1]}, {"mesh": 0, "weights": [0.5], "extensions": instances}],
            "skins": [{"joints": [0, 1]}],
            "meshes": [{"primitives": [primitive]}],
            "accessors": accessors,
            "bufferViews": [{"buffer": 0, "byteLength": 64}],
            "buffers": [{"uri": "data:;base64," + data}],
        }
        yield json.dumps(document, separators=",:").encode()


def png(bits, colour_type, row, *more):
    def chunk(data):
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    header = b"IHDR" + struct.pack(">2I5B", 4, 4, bits, colour_type, 0, 0, 0)
    chunks = (header, *more, b"IDAT" + zlib.compress((b"\0" + row) * 4, 0), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks))


def profile(curve):
    """The segment of a JPEG that holds an ICC profile of one curve."""
    header = bytes(128) + struct.pack(">I4s2I", 1, b"gTRC", 144, len(curve))
    return (0xE2, b"ICC_PROFILE\0\1\1" + header + curve)


def tiff(bits, kind, more):
    tags = {256: 4, 257: 4, 258: bits, 262: 1, 273: 8, 274: 6, 277: 1, 279: 64, 339: kind} | more
    entries = b"".join(struct.pack("<2H2I", tag, 3, 1, value) for tag, value in sorted(tags.items()))
    return b"II*\0" + struct.pack("<I", 72) + DEPTHS.tobytes() + struct.pack("<H", len(tags)) + entries + bytes(4)


def jpeg(*more):
    """One grey block, whose two Huffman tables each hold the one code that it needs."""
    segments = [(0xE1, b"Exif\0\0" + EXIF), *more]
    segments += [(0xDB, bytes([0] + [1] * 64)), (0xC0, struct.pack(">B2H4B", 8, 8, 8, 1, 1, 0x11, 0))]
    segments += [(0xC4, bytes([table, 1] + [0] * 16)) for table in (0, 16)] + [(0xDA, bytes([1, 1, 0, 0, 63, 0]))]
    body = b"".join(struct.pack(">2BH", 255, marker, len(data) + 2) + data for marker, data in segments)
    return b"\xff\xd8" + body + b"\x3f\xff\xd9"


def exr(names, tiled):
    def attribute(name, kind, value):
        return f"{name}\0{kind}\0".encode() + struct.pack("<I", len(value)) + value

    channels = b"".join(name.encode() + struct.pack("<x4i", 2, 0, 1, 1) for name in names) + b"\0"
    header = b"\x76\x2f\x31\x01" + struct.pack("<I", 0x202 if tiled else 2) + attribute("channels", "chlist", channels)
    header += attribute("compression", "compression", b"\0") + attribute("lineOrder", "lineOrder", b"\0")
    header += b"".join(
        attribute(f"{name}Window", "box2i", struct.pack("<4i", 0, 0, 3, 0)) for name in ("data", "display")
    )
    header += b"".join(
        attribute(name, "float", struct.pack("<f", 1)) for name in ("pixelAspectRatio", "screenWindowWidth")
    )
    header += attribute("chromaticities", "chromaticities", struct.pack("<8f", 1, 0, 0, 1, 0, 0, 0.3, 0.3))
    header += attribute("screenWindowCenter", "v2f", bytes(8))
    header += (attribute("tiles", "tiledesc", struct.pack("<2IB", 4, 1, 0)) if tiled else b"") + b"\0"
    data = DEPTHS[: len(names)].tobytes()
    return header + struct.pack("<Q", len(header) + 8) + bytes(16 if tiled else 4) + struct.pack("<I", len(data)) + data


DEPTHS = np.array([[1, 2, 3, 4], [5, 0, 7, 1e10], [1, np.inf, 2, 3], [90, 2, 3, 4]], "<f4")
EXIF = b"MM" + struct.pack(">HI3HI2HI", 42, 8, 1, 274, 3, 1, 6, 0, 0)
PICTURES = [
    png(8, 2, bytes(range(99, 111)), b"cICP\x09\x10\0\0", b"eXIf" + EXIF),
    png(8, 4, bytes(range(8)), b"gAMA" + struct.pack(">I", 100000), b"acTL" + struct.pack(">2I", 2, 0)),
    jpeg(profile(b"curv" + struct.pack(">2I3H", 0, 3, 0, 9999, 65535))),
    jpeg(profile(b"para" + struct.pack(">I2H7I", 0, 4, 0, *[65536] * 7))),
    png(8, 6, bytes(range(200, 216))),
    png(16, 0, bytes(range(8))),
    b"BM" + struct.pack("<4I2i2H6I", 70, 0, 54, 40, 2, 2, 1, 24, 0, 0, 0, 0, 0, 0) + bytes(range(16)),
    jpeg(),
    tiff(16, 1, {}),
    tiff(4, 1, {}),
    tiff(8, 1, {262: 2, 277: 4}),
    tiff(32, 3, {}),
    b"Pf\n4 4\n-1\n" + DEPTHS.tobytes(),
    b"PF 2 2 1\n" + DEPTHS[:3].tobytes(),
    exr(["B", "G", "R", "Z"], False),
    exr(["a.Combined.Y", "a.Depth.Z", "b.Depth.Z"], False),
    exr(["a.A", "a.Y", "depth.V"], True),
]
MODULATOR = "<SLM_PixelNumX>8</SLM_PixelNumX><SLMpixelPitchY>8e-6</SLMpixelPitchY><SLM_WaveNum>1</SLM_WaveNum>"
PROJECTS = [
    "<ScaleX>0.01</ScaleX><!-- m --><Distance>0.1</Distance><SLM_WaveLength_1>5e-7</SLM_WaveLength_1>",
    "<ObjectSize>0.01</ObjectSize><ShiftZ>-0.1</ShiftZ><WavelengthofLaser>5e-7</WavelengthofLaser>",
    "<NearOfDepth>0.01</NearOfDepth><FarOfDepth>0.1</FarOfDepth><WaveLength>5e-7</WaveLength>",
]
TEXTS = [
    b"0 0 0 2 0 0 0 1 0.5\n2 0 0 2.5 1.5 -0.5 0 1 0.5\n",
    b"x,um,1,2,3\ny,um,4,5,6\nintensity,,1,4,9\n",
    b"id,x,y,intensity\na,1,2,3\nb,4,5,\n",
    b"1 2 3\n4 5 6\n",
    b"id,x,y\na,1,2\nb,3,5\nTotal,4,7\n",
    b"0,\n1,\n2,\n3,\n",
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
    "splat": [np.abs(POINTS[:2]).tobytes() + bytes(range(8))],
    "spz": spzs(),
    "glb": [*glbs(), *posed_gltfs()],
    "png": PICTURES,
    "depth": [*PICTURES, npy(DEPTHS), npy(np.asfortranarray(np.ones((1, 3, 4, 5), "u2")))],
    "xml": [f"<?xml version='1.0'?><a>{MODULATOR}{project}</a>".encode() for project in PROJECTS],
}

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
for choice, parser in enumerate(PARSERS):
    for index, seed in enumerate(SEEDS[parser]):
        (folder / f"seed-{parser}-{index}").write_bytes(bytes([choice]) + seed)
