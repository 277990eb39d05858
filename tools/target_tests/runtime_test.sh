#!/bin/bash
# Holds a real runtime to docs/runtimes.md and to its waivers.
# Usage: runtime_test.sh TARGET WAIVERS SHARD
set -uo pipefail
# shellcheck source=tools/target_tests/expect.sh
source tools/target_tests/expect.sh
readonly TARGET=$1 WAIVERS=tools/share/waivers/$2 SHARD=$3

check() { "$LOCKSTEP" check --target "$TARGET" --json "$REPORT" --jobs 1 "$@" >"$OUTPUT" 2>&1; }

# Usage: results KEY  Prints it for each result of the last check.
results() {
  /usr/bin/python3 -IS -c '
import json, sys
print(*(result.get(sys.argv[1]) for result in json.load(sys.stdin)["results"]))' "$1" <"$REPORT"
}

# A table of bugs stands under a heading that names its targets. A row starts with id and recipe.
ids=() cases=()
while IFS='|' read -r id recipe; do
  ids+=("$id") cases+=(--case "$recipe")
done < <(awk -F'`' -v name="\`$TARGET\`" \
  '/^#/ { ours = index($0, name) } ours && /^\| `/ { print $2 "|" $4 }' docs/runtimes.md)
[[ ${#ids[@]} -gt 0 ]] || fail "no bug of $TARGET is documented"
while read -r id; do
  grep -qF "| \`$id\` |" docs/runtimes.md || fail "the waiver $id has no recipe in the docs"
done < <(sed -n 's/^id = "\(.*\)"$/\1/p' "$WAIVERS")

check "${cases[@]}" --waivers none
[[ $? == 1 && $(results status) =~ ^((fail|crash) ?)+$ ]] ||
  fail "not every documented recipe fails: $(results status) $(cat "$OUTPUT")"
check "${cases[@]}"
[[ $(results note) == "${ids[*]}" ]] ||
  fail "the documented recipes are waived by '$(results note)', not '${ids[*]}': $(cat "$OUTPUT")"

check --shard "$SHARD" || fail "shard $SHARD fails with the waivers: $(cat "$OUTPUT")"
[[ $(results status) == *waived* ]] || fail "shard $SHARD needed no waiver"

case $TARGET in
  litert)
    check --shard "$SHARD" --waivers none
    [[ $? == 1 ]] || fail "shard $SHARD does not fail without the waivers"
    grep -qF 'lstm int8 peephole o' "$OUTPUT" || fail "no group names its cause: $(cat "$OUTPUT")"
    ;;
  litert-xnnpack)
    # XNNPACK leaves these to LiteRT's kernels, and the profile has to know.
    expect 0 "pass pass" "" "$TARGET" --case "add float32 a=3x64 act=tanh values=nonfinite" \
      --case "add int8 a=1x2x1x2x1x2x1 b=2x1x2x1x2x1x3 values=ties seed=89" --waivers none
    ;;
  tflite-micro)
    # These differ if a product of two scales is rounded to float32.
    expect 0 "pass pass" "" "$TARGET" \
      --case "lstm int8 b=1 t=2 i=9 c=8 time_major cell_scale=-14 seed=532" \
      --case "lstm 16x8 t=4 i=29 c=17 proj_clip=2 cell_scale=-14 values=extremes calls=warm seed=183"
    ;;
esac
finish
