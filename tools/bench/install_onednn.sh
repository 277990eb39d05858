#!/bin/bash
# Usage: install_onednn.sh FOLDER
# It comes from conda-forge, since the build on PyPI needs Intel's whole SYCL and OpenCL runtime.
set -euo pipefail

client=$(command -v micromamba || command -v mamba || command -v conda) || {
  echo "it needs micromamba, mamba or conda on PATH" >&2
  exit 1
}
"$client" create --quiet --yes --prefix "$1" --override-channels --channel conda-forge \
  'onednn=3.13.*=omp*'
