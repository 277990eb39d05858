#!/bin/bash
# Makes FOLDER/bin/python, an AArch64 Python under qemu. Usage: install_arm64.sh FOLDER REQUIREMENTS
set -euo pipefail
readonly folder=$1 requirements=$2
readonly root=$folder/root work=$folder/work

# shellcheck source=tools/packages.sh
source "$(dirname "$0")/packages.sh"
command -v qemu-aarch64 >/dev/null || install_packages qemu-user
unpack_root arm64 "$root" python3 libstdc++6
mkdir -p "$root/proc" "$folder/bin"

# LiteRT reads this to choose its kernels, and some crash on the host's.
printf '%s\t: %s\n' processor 0 Features 'fp asimd fphp asimdhp asimdrdm asimddp' \
  'CPU implementer' 0x41 'CPU architecture' 8 'CPU variant' 0x4 'CPU part' 0xd0c 'CPU revision' 1 \
  >"$root/proc/cpuinfo"
cat >"$folder/bin/python" <<SCRIPT
#!/bin/bash
exec qemu-aarch64 -cpu neoverse-n1 -L ${root@Q} ${root@Q}/usr/bin/python3 "\$@"
SCRIPT
chmod +x "$folder/bin/python"

version=$("$folder/bin/python" -I -c 'import sys; print("%d.%d" % sys.version_info[:2])')
"${LOCKSTEP_PYTHON:-python3}" -m venv "$work/venv"
"$work/venv/bin/python" -I -m pip install --quiet --no-input --disable-pip-version-check --no-compile \
  --target "$root/usr/lib/python3/dist-packages" --python-version "$version" --only-binary :all: \
  --platform=manylinux{_2_28,_2_27,2014}_aarch64 --requirement "$requirements"
rm -r "$work"

# Workers write no bytecode, and under qemu compiling it would double each start.
"$folder/bin/python" -I -c 'import argparse, hashlib, pathlib, platform, socket, sysconfig, traceback
import ai_edge_litert.interpreter, numpy.typing'
