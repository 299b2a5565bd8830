"""What the archive and the wheels share: the installed application, the libraries that it takes from the environment,
and their licences. It runs under the environment's own Python."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

ENVIRONMENT = Path(sys.base_prefix).resolve()

# Loaded by name: ImGui links SDL2, which loads SDL3 as it starts; libmatio for the first MAT file; cuFFT for a GPU.
SDL, MATIO, CUFFT = (ENVIRONMENT / "lib" / name for name in ("libSDL3.so.0", "libmatio.so.14", "libcufft.so.12"))
# These leave no library behind, because they are compiled in.
COMPILED_IN = ["cli11", "fast_float", "font-inter", "font-ttf-dejavu", "glm", "nlohmann_json", "tomlplusplus"]
COMPILED_IN_WITH_CUDA = ["cuda-cccl_linux-64", "cuda-cudart-static_linux-64"]

Package = dict[str, Any]


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def has_cuda(build: Path) -> bool:
    return not re.search(r"(?im)^HOLOSUM_CUDA:\w+=(OFF|NO|FALSE|0)$", (build / "CMakeCache.txt").read_text())


def libraries_of(program: Path, *loaded_by_name: Path) -> list[Path]:
    """Those from the environment. The rest is the C library, which is the system's."""
    found = set(loaded_by_name)
    for name, place in re.findall(r"(\S+) => (not found|.+?(?= \(0x))", run("ldd", program, *found)):
        if place == "not found":
            sys.exit(f"package: {program} needs {name}, which is missing")
        if Path(place).resolve().is_relative_to(ENVIRONMENT):
            found.add(Path(place).parent.resolve() / name)
    return sorted(found)


def installed_packages() -> dict[str, Package]:
    packages = [json.loads(record.read_text()) for record in sorted(ENVIRONMENT.glob("conda-meta/*.json"))]
    return {package["name"]: package for package in packages}


def packages_behind(libraries: list[Path], names: list[str], packages: dict[str, Package]) -> list[Package]:
    files = {library.resolve().relative_to(ENVIRONMENT).as_posix() for library in libraries}
    return [package for name, package in packages.items() if name in names or files.intersection(package["files"])]


def copy_licence(package: Package, folder: Path) -> None:
    """From the package's own record of it, or else from its installed files."""
    recorded = Path(package["extracted_package_dir"], "info/licenses")
    installed = [ENVIRONMENT / file for file in package["files"] if file.startswith("share/licenses/")]
    if recorded.is_dir():
        shutil.copytree(recorded, folder)
    elif installed:
        folder.mkdir(parents=True)
        for file in installed:
            shutil.copy(file, folder)
    else:
        sys.exit(f"package: {recorded} is gone from conda's cache. Delete .env, so that it is installed again.")


def write_licences(build: Path, libraries: list[Path], top: Path, *compiled_in: str) -> None:
    folder = top / "share/doc/holosum/licences"
    names = [*COMPILED_IN, *compiled_in, *(COMPILED_IN_WITH_CUDA if has_cuda(build) else [])]
    rows = ["Each folder holds the licence of one part. ../docs/install.md says what they mean together.\n"]
    packages = installed_packages()
    for package in packages_behind(libraries, names, packages):
        copy_licence(package, folder / package["name"])
        rows.append(f"{package['name']:30}{package['version']:12}{package['license']}")
    # GCC's libraries bring only their exception to the GPL, version 3.
    linker = packages["ld_impl_linux-64"]["extracted_package_dir"]
    shutil.copy(Path(linker, "info/licenses/COPYING3"), folder / "libgcc")
    for name, licence, file, first, last in (
        ("ducc", "BSD-3-Clause", "ducc/ducc0/fft/fft1d_impl.h", "This file is part of", "SUCH DAMAGE."),
        ("stb", "MIT OR Unlicense", "stb/stb_image_write.h", "This software is available", "IN THE SOFTWARE."),
    ):
        header = (ENVIRONMENT / "include" / file).read_text()
        (folder / name).mkdir()
        (folder / name / "LICENSE").write_text(header[header.index(first) : header.rindex(last)] + last + "\n")
        rows.append(f"{name:42}{licence}")
    (folder / "README").write_text("\n".join(rows) + "\n")


def install_application(build: Path, top: Path) -> Path:
    run("cmake", "--install", build, "--component", "application", "--strip", "--prefix", top)
    return top / "bin/holosum"


def set_library_path(binary: Path, *folders: str) -> None:
    """Unlike a RUNPATH, an RPATH also serves the libraries' own needs, and comes before a user's LD_LIBRARY_PATH."""
    run("patchelf", "--force-rpath", "--set-rpath", ":".join(f"$ORIGIN/{folder}" for folder in folders), binary)
