# shellcheck shell=bash
# Installs Debian's packages. Sourced by setup.sh, and by `lockstep` for a board's tools and ARM's Python.

say() { echo "lockstep: $*" >&2; }

give_up() {
  say "$1"
  [[ $# -lt 2 ]] || printf '\n    %s\n\n' "$2" >&2
  exit 2
}

# Runs a noisy command and shows its output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1 </dev/null) || {
    tail -n 20 <<<"$output" >&2
    return 1
  }
}

install_packages() {
  local installed package missing=() sudo=()
  command -v dpkg-query >/dev/null ||
    give_up "set-up knows only Debian 12 and 13.${WAY_OUT-}" "The packages there: $*"
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
  for package in "$@"; do
    grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
  done
  [[ ${#missing[@]} -gt 0 ]] || return 0

  local by_hand="sudo apt-get update && sudo apt-get install --no-install-recommends ${missing[*]}"
  say "installing missing packages: ${missing[*]}"
  if [[ $EUID -ne 0 ]]; then
    sudo=(sudo)
    { sudo -n true || { [[ -t 0 ]] && sudo -v; }; } 2>/dev/null ||
      give_up "that needs root.${WAY_OUT-} Run this, then try again:" "$by_hand"
  fi
  local apt=("${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q -y)
  { quietly "${apt[@]}" update && quietly "${apt[@]}" install --no-install-recommends "${missing[@]}"; } ||
    give_up "apt-get failed. Set-up knows Debian 12 and 13.${WAY_OUT-} Run this, then try again:" "$by_hand"
}

# Usage: unpack_root ARCHITECTURE FOLDER PACKAGE...  Unpacks them and all that they depend on.
# With a state of its own, apt needs no root and the system gains no architecture.
unpack_root() (
  local package state
  [[ ! -d $2 ]] || return 0
  mkdir -p "$(dirname "$2")" && state=$(mktemp -d "$2.XXXXXX") || return
  trap 'rm -rf "$state"' EXIT
  mkdir -p "$state"/{lists,archives}/partial && touch "$state/status" || return
  local apt=(apt-get -qq -o "APT::Architecture=$1" -o "APT::Architectures=$1" -o Debug::NoLocking=1
    -o "Dir::State::lists=$state/lists" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state"
    -o "Dir::Cache::archives=$state/archives")
  quietly "${apt[@]}" update && quietly "${apt[@]}" install --download-only --no-install-recommends "${@:3}" || return
  for package in "$state"/archives/*.deb; do dpkg --extract "$package" "$state/root" || return; done
  [[ -e $state/root/lib ]] || ln -s usr/lib "$state/root/lib"
  mv -T "$state/root" "$2"
)
