"""Copies the libraries that the wheel's binaries need into the wheel, and makes the binaries use those copies.

auditwheel does this for a build in a manylinux image. Ours is by conda-forge's compiler, against the same glibc but a
far newer libstdc++, which auditwheel would expect of the user's machine.
"""

import os
import re
import shutil
import struct
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

PLATFORM = "manylinux_2_28_x86_64"
# What that platform promises: these libraries, with symbols up to these versions.
SYSTEM = re.compile(r"(lib(c|m|dl|rt|pthread|resolv|util|gcc_s)|ld-linux-x86-64)\.so\.\d")
NEWEST = {"GLIBC": (2, 28), "GCC": (7, 0, 0)}
# These come from PyTorch's wheel. Our code and libtorch's must share one OpenMP.
TORCH = {"libtorch.so", "libtorch_cpu.so", "libc10.so", "libgomp.so.1"}
CXX_RUNTIME = "libstdc++.so.6"


def private_name(library: str) -> str:
    """A process has one library of each name, and Python or pyarrow may have loaded their own."""
    return "libevenhand_" + library.removeprefix("lib")


def without_unique_symbols(elf: bytes) -> bytes:
    """Makes them weak. The loader keeps one copy of a unique symbol for the whole process, so our Arrow would otherwise
    share its static variables with pyarrow's, which is another release."""
    dynamic_symbols, unique, weak = 11, 10, 2
    result = bytearray(elf)
    headers, header_size, header_count = struct.unpack_from("<Q10xHH", elf, 0x28)
    for header in range(headers, headers + header_size * header_count, header_size):
        kind, start, size, symbol_size = struct.unpack_from("<4xI16xQQ16xQ", elf, header)
        if kind == dynamic_symbols:
            for info in range(start + 4, start + size, symbol_size):
                if elf[info] >> 4 == unique:
                    result[info] = weak << 4 | elf[info] & 0xF
    return bytes(result)


class Bundler:
    def __init__(self, prefix: Path, folder: Path) -> None:
        """`prefix` is the conda environment of the build, and `folder` is where the libraries go."""
        self.prefix = prefix
        self.folder = folder
        self.bundled: set[str] = set()

    def bundle(self, binaries: Iterable[Path]) -> list[Path]:
        """Changes the binaries in place, and gives the library that each copy was made from."""
        self.folder.mkdir()
        for binary in binaries:
            self.relocate(binary)
        return [self.prefix / "lib" / name for name in sorted(self.bundled)]

    def relocate(self, binary: Path) -> None:
        subprocess.run([self.tool("strip"), "--strip-unneeded", binary], check=True)
        binary.write_bytes(self.without_prefix(without_unique_symbols(binary.read_bytes())))
        listing = subprocess.check_output(
            [self.tool("readelf"), "--dynamic", "--version-info", binary], text=True, env={"LC_ALL": "C"}
        )
        check_versions(binary.name, listing)
        needed = re.findall(r"\(NEEDED\).*\[(.*)\]", listing)
        outside = {name for name in needed if SYSTEM.fullmatch(name) or name in TORCH}
        ours = [name for name in needed if name not in outside and name != "libevenhand.so"]
        for name in ours:
            self.add(name)

        if ours:
            patchelf(binary, *(word for name in ours for word in ("--replace-needed", name, private_name(name))))
        if binary.parent == self.folder:
            patchelf(binary, "--set-soname", binary.name)
        elif CXX_RUNTIME in ours and binary.suffix == ".so":
            # In Python, the system's libstdc++ comes first, and our copy gives only the symbols that it lacks. So there
            # is one runtime for exceptions, ours and libtorch's, whatever was imported before.
            patchelf(binary, "--add-needed", CXX_RUNTIME)
        # A RUNPATH would give way to LD_LIBRARY_PATH.
        search = f"$ORIGIN:$ORIGIN/{os.path.relpath(self.folder, binary.parent)}"
        patchelf(binary, "--force-rpath", "--set-rpath", search)

    def add(self, name: str) -> None:
        if name in self.bundled:
            return
        self.bundled.add(name)
        source = self.prefix / "lib" / name
        if not source.exists():
            sys.exit(f"error: the build links {name}, which no package of pixi.toml holds.")
        copy = self.folder / private_name(name)
        shutil.copy(source, copy)
        self.relocate(copy)

    def without_prefix(self, binary: bytes) -> bytes:
        """OpenSSL, libcurl and Kerberos read settings from the folder that they were installed in. On another machine,
        anyone might be able to make that folder. Nobody can make one under /dev/null."""
        prefix = os.fsencode(self.prefix)
        return binary.replace(prefix, b"/dev/null".ljust(len(prefix), b"/"))

    def tool(self, name: str) -> Path:
        return self.prefix / "bin" / f"x86_64-conda-linux-gnu-{name}"


def patchelf(binary: Path, *arguments: str) -> None:
    subprocess.run([Path(sys.executable).with_name("patchelf"), *arguments, binary], check=True)


def check_versions(name: str, listing: str) -> None:
    """`listing` is readelf's."""
    needs = listing.partition("Version needs section")[2]
    for family, version in re.findall(r"Name: (GLIBC|GCC)_(\S+)", needs):
        if not version[0].isdigit() or tuple(map(int, version.split("."))) > NEWEST[family]:
            sys.exit(f"error: {name} needs {family}_{version}, which {PLATFORM} does not promise.")
