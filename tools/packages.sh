# shellcheck shell=bash
# Installs Debian's packages. Sourced by setup.sh, and by `lockstep` for a board's tools.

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
    give_up "set-up knows only Debian 12. Run it in a container:" \
      "docker run --rm -it -v \"\$PWD:/src\" -w /src debian:12"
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
      give_up "that needs root. Run this, then try again:" "$by_hand"
  fi
  local apt=("${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q -y)
  { quietly "${apt[@]}" update && quietly "${apt[@]}" install --no-install-recommends "${missing[@]}"; } ||
    give_up "apt-get failed. Run this, then try again:" "$by_hand"
}
