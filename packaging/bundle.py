"""Makes the relocatable archive. Usage: bundle.py BUILD_FOLDER OUTPUT_FOLDER, with the environment's own Python."""

import platform
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

import parts


def stage(build: Path, top: Path) -> None:
    program = parts.install_application(build, top)
    libraries = parts.libraries_of(program, parts.SDL, parts.MATIO, *([parts.CUFFT] if parts.has_cuda(build) else []))
    (top / "lib").mkdir()
    for library in libraries:
        shutil.copy(library, top / "lib")
    parts.set_library_path(program, "../lib")
    parts.write_licences(build, libraries, top)
    shutil.copy(Path(__file__).parent / "add-to-menu", top)


def without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def main() -> None:
    build, output = map(Path, sys.argv[1:])
    version = parts.run(build / "bin/holosum", "--version").split()[-1]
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
