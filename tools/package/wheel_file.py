"""Turns Lockstep's archive into a wheel. Usage: wheel_file.py ARCHIVE FOLDER"""

import os
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from wheel.wheelfile import WheelFile  # type: ignore

PROCESSORS = {"Advanced Micro Devices X86-64": "x86_64", "AArch64": "aarch64"}
SYSTEM_LIBRARIES = re.compile(r"(libc|libm|libgcc_s|ld-linux-[-\w]+)\.so\.\d")

METADATA = """\
Metadata-Version: 2.4
Name: lockstep-kernels
Version: {version}
Summary: Checks implementations of LiteRT's ADD and recurrent layers
License-Expression: Apache-2.0 AND BSD-2-Clause AND BSD-3-Clause AND MIT AND MPL-2.0 AND Zlib \
AND GPL-3.0-or-later WITH GCC-exception-3.1
{license_files}Requires-Python: >=3.8

The command `lockstep`, with workers for x86-64, AArch64, ARMv7 and RISC-V 64. Lockstep itself is
under Apache-2.0. Linked into the programs are CLI11, Eigen, FlatBuffers, fmt, jemalloc, minizip,
nlohmann/json, OpenSSL, pugixml, toml++, zlib, zstd and GCC's runtime libraries, all unchanged from
Debian, which has their sources. They hold no C library, and load that of the system.
"""
WHEEL = "Wheel-Version: 1.0\nGenerator: lockstep\nRoot-Is-Purelib: false\nTag: {tag}\n"
ENTRY_POINTS = "[console_scripts]\nlockstep = lockstep.__main__:main\n"


def describe_program(path: Path) -> tuple[str, str]:
    """Returns the name of its processor, and what it asks of the system."""
    command = ["readelf", "--file-header", "--dynamic", "--version-info", "--wide", str(path)]
    text = subprocess.check_output(["env", "LC_ALL=C", *command], text=True)
    return re.findall(r"Machine: +(.*)", text)[0], text


def platform_tag(root: Path) -> str:
    """Names the oldest glibc that has every symbol which the programs for the host use."""
    programs = [
        describe_program(path) for path in [root / "lockstep", *root.glob("share/workers/*")]
    ]
    if not all("Shared library: [libc.so" in text for _, text in programs):
        raise SystemExit("a program that holds glibc would put the wheel under LGPL's section 6")
    host = programs[0][0]
    needs = "".join(text for processor, text in programs if processor == host)
    for library in re.findall(r"Shared library: \[(.*)\]", needs):
        if not SYSTEM_LIBRARIES.fullmatch(library):
            raise SystemExit(f"a manylinux wheel cannot count on {library}: link it statically")
    glibc = max(int(minor) for minor in re.findall(r"Name: GLIBC_2\.(\d+)", needs))
    return f"manylinux_2_{glibc}_{PROCESSORS[host]}"


def write_zip(path: Path, files: dict[str, bytes]) -> None:
    os.environ["SOURCE_DATE_EPOCH"] = "0"  # gives RECORD the fixed date of the other entries
    with tempfile.TemporaryDirectory(dir=path.parent) as work:
        partial = Path(work, path.name)  # WheelFile takes no other name
        with WheelFile(partial, "w") as wheel:
            for name, data in files.items():
                entry = zipfile.ZipInfo(name)
                is_program = data.startswith((b"\x7fELF", b"#!"))
                entry.external_attr = (0o100755 if is_program else 0o100644) << 16
                wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)
        partial.replace(path)


def write_wheel(archive: Path, folder: Path) -> Path:
    with tempfile.TemporaryDirectory() as unpacked:
        subprocess.check_call(["tar", "--extract", "--file", archive, "--directory", unpacked])
        root = Path(unpacked, "lockstep")
        tag = "py3-none-" + platform_tag(root)
        paths = sorted(path for path in root.rglob("*") if path.is_file())
        files = {str(path.relative_to(unpacked)): path.read_bytes() for path in paths}

    version = re.findall(r'version = "(.*)"', files["lockstep/MODULE.bazel"].decode())[0]
    info = f"lockstep_kernels-{version}.dist-info"
    files["lockstep/__init__.py"] = b""
    files["lockstep/__main__.py"] = Path(__file__).with_name("launcher.py").read_bytes()
    listed = ""
    for name in list(files):
        if name.startswith(("lockstep/LICENSE", "lockstep/licenses/")):
            files[f"{info}/licenses/{Path(name).name}"] = files.pop(name)
            listed += f"License-File: {Path(name).name}\n"
    files[f"{info}/METADATA"] = METADATA.format(version=version, license_files=listed).encode()
    files[f"{info}/WHEEL"] = WHEEL.format(tag=tag).encode()
    files[f"{info}/entry_points.txt"] = ENTRY_POINTS.encode()

    path = folder / f"lockstep_kernels-{version}-{tag}.whl"
    write_zip(path, files)
    return path


if __name__ == "__main__":
    print(write_wheel(Path(sys.argv[1]), Path(sys.argv[2])))
