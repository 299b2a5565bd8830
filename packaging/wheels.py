"""Makes the manylinux wheels: the module, the application and their libraries, but not cuFFT.
Usage: wheels.py BUILD_FOLDER OUTPUT_FOLDER, with the environment's own Python."""

import os
import platform
import shutil
import struct
import sys
import tempfile
from pathlib import Path

import parts
from scikit_build_core.build import prepare_metadata_for_build_wheel

ROOT = Path(__file__).resolve().parent.parent
PLATFORM = f"manylinux_2_35_{platform.machine()}"  # Highway needs the libgcc of GCC 12, which came with this glibc.
MOST_BYTES = 100_000_000
# The targets of python/CMakeLists.txt, with their wheels' tags and their modules' suffixes.
MODULES = {
    "3.10": ("cp310-cp310", f"cpython-310-{platform.machine()}-linux-gnu.so"),
    "3.11": ("cp311-cp311", f"cpython-311-{platform.machine()}-linux-gnu.so"),
    "3.12": ("cp312-abi3", "abi3.so"),
}
CUFFT_FOLDER = "nvidia/cu13/lib"  # Where NVIDIA's package puts it.


def make_symbols_private(binary: Path) -> None:
    """GCC marks some symbols as unique in the whole process. Our libstdc++ would share those with the system's, whose
    locales are numbered otherwise, so they become weak symbols like any other."""
    dynamic_symbols, symbol_bytes, unique, weak = 11, 24, 10, 2
    elf = bytearray(binary.read_bytes())
    table, section_bytes, sections = struct.unpack_from("<Q10xHH", elf, 0x28)
    for section in range(sections):
        kind, start, size = struct.unpack_from("<4xI16xQQ", elf, table + section * section_bytes)
        if kind == dynamic_symbols:
            for info in range(start + 4, start + size, symbol_bytes):
                if elf[info] >> 4 == unique:
                    elf[info] = weak << 4 | elf[info] & 15
    binary.write_bytes(elf)


def adopt(binary: Path, new_names: dict[str, str], *folders: str) -> None:
    parts.run("x86_64-conda-linux-gnu-strip", "--strip-unneeded", binary)
    make_symbols_private(binary)
    for needed in parts.run("patchelf", "--print-needed", binary).split():
        if needed in new_names:
            parts.run("patchelf", "--replace-needed", needed, new_names[needed], binary)
    parts.set_library_path(binary, *folders)


def stage(build: Path, top: Path) -> dict[str, str]:
    """All but the module. Returns the libraries' new names."""
    package = top / "holosum"
    program = parts.install_application(build, package)
    for source in (ROOT / "python/holosum").glob("*.*"):
        shutil.copy(source, package)
    shutil.copy(ROOT / "packaging/holosum_command.py", top)

    # A process has room for one unwinder, so that is the system's. What the module loads gets a name of its own, to
    # stay clear of other packages' copies. The window's libraries keep theirs, to be shared with the graphics driver.
    libraries = [file for file in parts.libraries_of(program, parts.SDL, parts.MATIO) if "libgcc_s" not in file.name]
    of_module = parts.libraries_of(build / "python/wheels/3.12.so", parts.MATIO)
    new_names = {
        file.name: file.name.replace("lib", "libholosum-", 1)
        for file in libraries
        if file in of_module and file != parts.MATIO
    }
    (package / "lib").mkdir()
    for library in libraries:
        copy = package / "lib" / new_names.get(library.name, library.name)
        shutil.copy(library, copy)
        adopt(copy, new_names, ".")
        if library.name in new_names:
            parts.run("patchelf", "--set-soname", copy.name, copy)
    adopt(program, new_names, "../lib", f"../../{CUFFT_FOLDER}")
    parts.write_licences(build, libraries, package, "nanobind")
    return new_names


def main() -> None:
    build, output = (Path(argument).resolve() for argument in sys.argv[1:])
    output.mkdir(exist_ok=True)
    os.chdir(ROOT)
    with tempfile.TemporaryDirectory(dir=output) as scratch:
        top = Path(scratch, "wheel")
        new_names = stage(build, top)
        metadata = top / prepare_metadata_for_build_wheel(str(top))
        (metadata / "entry_points.txt").write_text("[console_scripts]\nholosum = holosum_command:main\n")
        for version, (tag, suffix) in MODULES.items():
            module = top / f"holosum/_native.{suffix}"
            shutil.copy(build / f"python/wheels/{version}.so", module)
            adopt(module, new_names, "lib", f"../{CUFFT_FOLDER}")
            (metadata / "WHEEL").write_text(
                f"Wheel-Version: 1.0\nGenerator: holosum\nRoot-Is-Purelib: false\nTag: {tag}-{PLATFORM}\n"
            )
            parts.run(sys.executable, "-m", "wheel", "pack", "--dest-dir", scratch, top)
            module.unlink()
            (wheel,) = Path(scratch).glob("*.whl")
            if wheel.stat().st_size >= MOST_BYTES:
                sys.exit(f"package: {wheel.name} has {wheel.stat().st_size} bytes, and must stay under {MOST_BYTES}")
            print(wheel.replace(output / wheel.name))


if __name__ == "__main__":
    main()
