#!/bin/bash
# Installs Mesa's software Vulkan driver. Usage: install_lavapipe.sh FOLDER
# It comes from conda-forge, since that of Debian 12 is too old for LiteRT's WebGPU.
set -euo pipefail

client=$(command -v micromamba || command -v mamba || command -v conda) || {
  echo "this machine has no GPU, and a software one needs micromamba, mamba or conda on PATH." \
    "Or name a Vulkan driver of your own in VK_DRIVER_FILES." >&2
  exit 1
}
"$client" create --quiet --yes --prefix "$1" --override-channels --channel conda-forge \
  mesa-lavapipe=26.2 libvulkan-loader
