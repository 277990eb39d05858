"""What pip calls to build a wheel from the sources (PEP 517)."""

import subprocess
import tempfile
from pathlib import Path

from wheel_file import write_wheel

# pip deletes its copy of the sources, so no server and no outputs may stay behind for it.
BUILD = """
source tools/setup.sh
set_up_all_workers
trap 'chmod -R u+w "$1"' EXIT
"$BAZEL" --batch --output_base="$1/output" build --symlink_prefix="$1/bazel-" //tools/archive
"""


class UnsupportedOperation(Exception):
    pass


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    with tempfile.TemporaryDirectory() as work:
        if subprocess.call(["bash", "-euo", "pipefail", "-c", BUILD, "build", work]) != 0:
            raise SystemExit("lockstep: the build failed")
        archive = Path(work, "bazel-bin/tools/archive/lockstep.tar.gz")
        return write_wheel(archive, Path(wheel_directory)).name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    raise UnsupportedOperation("Lockstep has no source package: install from its Git repository")
