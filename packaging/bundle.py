"""Makes the relocatable archive: the installed application, every library that it takes from the environment, and
their licences. Usage: bundle.py BUILD_FOLDER OUTPUT_FOLDER, with the environment's own Python."""

import json
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import Any

ENVIRONMENT = Path(sys.base_prefix).resolve()
HERE = Path(__file__).parent

# ImGui links SDL2, which loads SDL3 as it starts. holosum loads libmatio for its first MAT file.
LOADED_BY_NAME = ["libSDL3.so.0", "libmatio.so.14", "libcufft.so.12"]
# These leave no library behind, because they are compiled in.
COMPILED_IN = ["cli11", "fast_float", "font-inter", "font-ttf-dejavu", "glm", "nlohmann_json", "tomlplusplus"]
COMPILED_IN_WITH_CUDA = ["cuda-cccl_linux-64", "cuda-cudart-static_linux-64"]

Package = dict[str, Any]


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def libraries_of(program: Path) -> list[Path]:
    """Those from the environment. The rest is the C library, which is the system's."""
    found = {ENVIRONMENT / "lib" / name for name in LOADED_BY_NAME}
    for name, place in re.findall(r"(\S+) => (not found|.+?(?= \(0x))", run("ldd", program, *found)):
        if place == "not found":
            sys.exit(f"bundle.py: {program} needs {name}, which is missing")
        if Path(place).resolve().is_relative_to(ENVIRONMENT):
            found.add(Path(place).parent.resolve() / name)
    return sorted(found)


def installed_packages() -> dict[str, Package]:
    packages = [json.loads(record.read_text()) for record in sorted(ENVIRONMENT.glob("conda-meta/*.json"))]
    return {package["name"]: package for package in packages}


def packages_behind(libraries: list[Path], packages: dict[str, Package]) -> list[Package]:
    files = {library.resolve().relative_to(ENVIRONMENT).as_posix() for library in libraries}
    names = COMPILED_IN + (COMPILED_IN_WITH_CUDA if any("cufft" in file for file in files) else [])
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
        sys.exit(f"bundle.py: {recorded} is gone from conda's cache. Delete .env, so that it is installed again.")


def write_licences(libraries: list[Path], folder: Path) -> None:
    rows = ["Each folder holds the licence of one part. ../docs/install.md says what they mean together.\n"]
    packages = installed_packages()
    for package in packages_behind(libraries, packages):
        copy_licence(package, folder / package["name"])
        rows.append(f"{package['name']:30}{package['version']:12}{package['license']}")
    # GCC's libraries bring only their exception to the GPL, version 3.
    linker = packages["ld_impl_linux-64"]["extracted_package_dir"]
    shutil.copy(Path(linker, "info/licenses/COPYING3"), folder / "libgcc")
    header = (ENVIRONMENT / "include/stb/stb_image_write.h").read_text()
    (folder / "stb").mkdir()
    (folder / "stb/LICENSE").write_text(header[header.index("This software is available") : header.rindex("*/")])
    (folder / "README").write_text("\n".join([*rows, f"{'stb':42}MIT OR Unlicense\n"]))


def stage(build: Path, top: Path) -> None:
    run("cmake", "--install", build, "--component", "application", "--strip", "--prefix", top)
    program = top / "bin/holosum"
    libraries = libraries_of(program)
    (top / "lib").mkdir()
    for library in libraries:
        shutil.copy(library, top / "lib")
    # Unlike a RUNPATH, an RPATH also serves the libraries' own needs, and comes before a user's LD_LIBRARY_PATH.
    run("patchelf", "--force-rpath", "--set-rpath", "$ORIGIN/../lib", program)
    write_licences(libraries, top / "share/doc/holosum/licences")
    shutil.copy(HERE / "add-to-menu", top)


def without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def main() -> None:
    build, output = map(Path, sys.argv[1:])
    version = run(build / "bin/holosum", "--version").split()[-1]
    archive = output / f"holosum-{version}-linux-{platform.machine()}.tar.gz"
    output.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=output) as scratch:
        top, unfinished = Path(scratch, archive.name.removesuffix(".tar.gz")), Path(scratch, archive.name)
        stage(build, top)
        # Most of it is cuFFT's kernels, which are compressed already.
        with tarfile.open(unfinished, "w:gz", compresslevel=1) as tar:
            tar.add(top, top.name, filter=without_owner)
        unfinished.replace(archive)
    print(archive)


if __name__ == "__main__":
    main()
