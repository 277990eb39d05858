# shellcheck shell=bash
# Installs what is missing. Sourced by ./lockstep, tools/test, tools/lint and the packaging.

readonly BAZEL_VERSION=7.7.1
readonly OTHER_BAZELS=(6.5.0 7.3.1 9.0.0) # that the archive is tested with
readonly CACHE=$HOME/.cache/lockstep
readonly WAY_OUT=" (The wheel needs neither Debian nor root: see docs/start.md.)"

# For each kind of host: Bazel's own build, and the libraries for the other's kernels.
if [[ $(uname -m) == aarch64 ]]; then
  readonly BAZEL_CPU=arm64 BAZEL_SHA256=71df04ec724f1b577f1f47ec9a6b81d13f39683f6c3215cacf45fdaf40b2c5c1
  readonly OTHER_COMPILER=g++-x86-64-linux-gnu
else
  readonly BAZEL_CPU=x86_64 BAZEL_SHA256=115a1b62be95f29e5821d4dddffba1b058905a48019b499919c285e7f708d5e2
  readonly OTHER_COMPILER=g++-aarch64-linux-gnu
fi

readonly BUILD_PACKAGES=(
  bazel-rules-cc bazel-skylib ca-certificates clang-19 curl flatbuffers-compiler g++
  libcli11-dev libeigen3-dev libflatbuffers-dev libfmt-dev libjemalloc-dev libminizip-dev
  libpugixml-dev libssl-dev libtomlplusplus-dev libzstd-dev lld-19 llvm-19 nlohmann-json3-dev
  python3-flatbuffers python3-venv python3-wheel zlib1g-dev
)
# For the workers of other processors.
readonly CROSS_PACKAGES=("$OTHER_COMPILER" g++-arm-linux-gnueabihf qemu-user)
# With these, `bazel build //...` works too.
readonly TEST_BUILD_PACKAGES=(
  libclang-rt-19-dev libgmock-dev libgtest-dev librapidcheck-dev
)
readonly TEST_PACKAGES=(
  cmake cmark-gfm gdb libnss-wrapper libwrap0 make openssh-client python3-numpy zstd
  # `lockstep firmware` would install these too, but a test cannot ask for a password.
  gcc-arm-none-eabi picolibc-arm-none-eabi qemu-system-arm
)
readonly SLOW_TEST_PACKAGES=(
  bubblewrap chromium gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf qemu-system-misc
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

# Usage: install_conda_bazel VERSION FILE
install_conda_bazel() {
  local prefix=$CACHE/bazel-$1
  [[ -x $prefix/bin/bazel-real ]] || conda_install "$prefix" "bazel=$1" || return
  # Bazel takes its own files for damaged unless they are dated years ahead, and older builds are not.
  find "$prefix/share/bazel/install" -type f -exec touch -d '+10 years' {} +
  # conda-forge's own wrapper splits arguments at spaces. Its helpers work only from the
  # copy unpacked under share/bazel, and it takes --version only as the first argument.
  cat >"$2.part" <<EOF
#!/bin/bash
[[ \${1-} == --version ]] || set -- --output_user_root=${prefix@Q}/share/bazel "\$@"
JAVA_HOME=${prefix@Q}/lib/jvm exec ${prefix@Q}/bin/bazel-real "\$@"
EOF
  chmod +x "$2.part" && mv "$2.part" "$2"
}

install_bazel() {
  local releases=https://github.com/bazelbuild/bazel/releases/download
  say "installing Bazel $BAZEL_VERSION in $CACHE"
  install_conda_bazel "$BAZEL_VERSION" "$1" ||
    download "$releases/$BAZEL_VERSION/bazel-$BAZEL_VERSION-linux-$BAZEL_CPU" "$BAZEL_SHA256" "$1" ||
    give_up "could not get Bazel. Put Bazel $BAZEL_VERSION or bazelisk on PATH, or run:" \
      "micromamba create -y -p $CACHE/bazel-$BAZEL_VERSION -c conda-forge bazel=$BAZEL_VERSION"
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

# Usage: set_up_host_build [PACKAGE...]
set_up_host_build() {
  [[ $(uname -sm) =~ ^Linux\ (x86_64|aarch64)$ ]] ||
    give_up "the host must be Linux on x86-64 or AArch64. Other machines join as targets: see docs/targets.md."
  install_packages "${BUILD_PACKAGES[@]}" "$@"
  find_bazel
}

# Usage: set_up_build [PACKAGE...]
set_up_build() { set_up_host_build "${CROSS_PACKAGES[@]}" "$@"; }

# Usage: set_up_all_workers [PACKAGE...]  No default target needs RISC-V.
set_up_all_workers() { set_up_build g++-riscv64-linux-gnu "$@"; }

# One x86-64 machine builds for both kinds of host.
set_up_packaging() {
  set_up_all_workers
  # A folder that is there is kept, so a longer list needs a new name.
  [[ $BAZEL_CPU == arm64 ]] ||
    unpack_root arm64 "$CACHE/arm64-libraries-2" libminizip-dev libpugixml-dev libssl-dev libzstd-dev zlib1g-dev ||
    give_up "could not fetch Debian's libraries for arm64"
}

set_up_tests() {
  [[ $BAZEL_CPU == x86_64 ]] || say "the tests are written for an x86-64 host, so some will fail here"
  set_up_all_workers "${TEST_BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}"
  unpack_sshd || say "could not fetch openssh-server, so the ssh test will fail"
}

set_up_slow_tests() {
  install_packages "${SLOW_TEST_PACKAGES[@]}"
  unpack_packages slurm slurmctld slurmd slurm-client slurm-wlm-basic-plugins libhwloc15 ||
    say "could not fetch Slurm, so its test will fail"
  local version
  mkdir -p "$CACHE/bin"
  for version in "${OTHER_BAZELS[@]}"; do
    install_conda_bazel "$version" "$CACHE/bin/bazel-$version" ||
      say "could not get Bazel $version from conda-forge, so its test will fail"
  done
}
