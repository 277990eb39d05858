# shellcheck shell=bash
# Installs what is missing. Sourced by ./lockstep, tools/test and tools/lint.

readonly BAZEL_VERSION=7.7.1
readonly BAZEL_SHA256=115a1b62be95f29e5821d4dddffba1b058905a48019b499919c285e7f708d5e2
readonly CACHE=$HOME/.cache/lockstep

readonly BUILD_PACKAGES=(
  bazel-rules-cc bazel-skylib ca-certificates clang-19 curl flatbuffers-compiler g++
  libbenchmark-dev libcli11-dev libeigen3-dev libflatbuffers-dev libfmt-dev libpugixml-dev
  libssl-dev libtomlplusplus-dev lld-19 llvm-19 nlohmann-json3-dev python3-venv qemu-user
  g++-aarch64-linux-gnu g++-arm-linux-gnueabihf libjemalloc-dev libzstd-dev
  # With these, plain `bazel test //...` builds too.
  g++-riscv64-linux-gnu libclang-rt-19-dev libgmock-dev libgtest-dev librapidcheck-dev
  cmark-gfm libnss-wrapper libwrap0 openssh-client python3-numpy
)
readonly SLOW_TEST_PACKAGES=(
  chromium gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf qemu-system-misc
)
# `lockstep firmware` would install these too, but a test cannot ask for a password.
readonly BOARD_PACKAGES=(
  gcc-arm-none-eabi picolibc-arm-none-eabi qemu-system-arm
)

# shellcheck source=tools/packages.sh
source "$(dirname "${BASH_SOURCE[0]}")/packages.sh"

# Usage: conda_install PREFIX PACKAGE...  Fails if no conda client is here.
conda_install() {
  local client
  client=$(command -v micromamba || command -v mamba || command -v conda) || return 1
  quietly "$client" create --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}"
}

# Usage: download URL SHA256 FILE
download() {
  quietly curl --fail --location --silent --show-error --connect-timeout 20 --output "$3.part" "$1" &&
    sha256sum --check --status <<<"$2 $3.part" && chmod +x "$3.part" && mv "$3.part" "$3"
}

install_bazel() {
  local prefix=$CACHE/bazel-$BAZEL_VERSION
  say "installing Bazel $BAZEL_VERSION in $CACHE"
  if [[ -x $prefix/bin/bazel-real ]] || conda_install "$prefix" "bazel=$BAZEL_VERSION"; then
    # conda-forge's own wrapper splits arguments at spaces. Its helpers work only from the
    # copy unpacked under share/bazel, and it takes --version only as the first argument.
    cat >"$1.part" <<EOF
#!/bin/bash
[[ \${1-} == --version ]] || set -- --output_user_root=${prefix@Q}/share/bazel "\$@"
JAVA_HOME=${prefix@Q}/lib/jvm exec ${prefix@Q}/bin/bazel-real "\$@"
EOF
    chmod +x "$1.part" && mv "$1.part" "$1"
  else
    local releases=https://github.com/bazelbuild/bazel/releases/download
    download "$releases/$BAZEL_VERSION/bazel-$BAZEL_VERSION-linux-x86_64" "$BAZEL_SHA256" "$1" ||
      give_up "could not get Bazel. Put Bazel $BAZEL_VERSION or bazelisk on PATH, or run:" \
        "micromamba create -y -p $prefix -c conda-forge bazel=$BAZEL_VERSION"
  fi
}

# Sets BAZEL to a Bazel of the right version.
find_bazel() {
  local own=$CACHE/bin/bazel
  for BAZEL in "$(command -v bazel)" "$(command -v bazelisk)"; do
    [[ -n $BAZEL && $("$BAZEL" --version 2>/dev/null) == "bazel $BAZEL_VERSION"* ]] && return
  done
  BAZEL=$own
  mkdir -p "$CACHE/bin"
  [[ -x $own ]] || install_bazel "$own"
  if command -v bazel >/dev/null || ! ln -sf "$own" /usr/local/bin/bazel 2>/dev/null; then
    say "to run this Bazel yourself: export PATH=$CACHE/bin:\$PATH"
  fi
}

# Usage: unpack_packages FOLDER PACKAGE...
# For the servers that tests start. Installing their packages would leave services running.
unpack_packages() (
  local folder=$CACHE/$1
  [[ ! -d $folder ]] || return 0
  mkdir -p "$CACHE" && cd "$(mktemp -d "$folder.XXXXXX")" || return
  trap 'rm -rf "$PWD"' EXIT
  quietly apt-get download "${@:2}" && printf '%s\n' ./*.deb | xargs -I{} dpkg -x {} root &&
    mv -T root "$folder"
)

unpack_sshd() { [[ -x /usr/sbin/sshd ]] || unpack_packages openssh-server openssh-server; }

set_up_build() {
  [[ $(uname -sm) == "Linux x86_64" ]] ||
    give_up "the host must be x86-64 Linux. Other machines join as targets: see docs/porting.md."
  install_packages "${BUILD_PACKAGES[@]}"
  unpack_sshd || say "could not fetch openssh-server, so the ssh test will fail"
  find_bazel
}

set_up_tests() {
  set_up_build
  install_packages "${BOARD_PACKAGES[@]}"
}

set_up_slow_tests() {
  install_packages "${SLOW_TEST_PACKAGES[@]}"
  unpack_packages slurm slurmctld slurmd slurm-client slurm-wlm-basic-plugins libhwloc15 ||
    say "could not fetch Slurm, so its test will fail"
}
