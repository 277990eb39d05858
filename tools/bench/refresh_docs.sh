#!/bin/bash
# Runs each command of docs/results.md that follows a "$ ", and puts its output below it.
# Use an idle machine. If a command fails, the page stays as it is.
set -euo pipefail
cd "$(dirname "$0")/../.."

page=docs/results.md
fresh=$(mktemp "$page.XXXXXX")
trap 'rm -f "$fresh"' EXIT

stale=false
while IFS= read -r line; do
  [[ $line != '```' ]] || stale=false
  $stale || printf '%s\n' "$line"
  if [[ $line == '$ '* ]]; then
    echo "$line" >&2
    bash -o pipefail -c "${line:2}" </dev/null
    stale=true
  fi
done <"$page" >"$fresh"
chmod --reference="$page" "$fresh"
mv "$fresh" "$page"
