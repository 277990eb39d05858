#!/bin/bash
# Holds a real runtime to its waivers.
# Usage: runtime_test.sh TARGET WAIVERS SHARD
source tools/e2e/harness.sh
readonly TARGET=$1 WAIVERS=$root/tools/share/waivers/$2 SHARD=$3
check=(check --target "$TARGET" --json report.json --jobs 1)

ids=() cases=()
while IFS='|' read -r id recipe; do
  if [[ $id == *-timeout ]]; then # with a short limit of its own, which the others could exceed
    "$lockstep" "${check[@]}" --case "$recipe" --timeout 2 >log || true
    same "the waiver of $recipe" "$(results note)" "$id"
  else
    ids+=("$id") cases+=(--case "$recipe")
  fi
done < <(awk -v name=" $TARGET " '/^id = / { id = substr($3, 2, length($3) - 2) }
  /^# Shown on / && index($0, name) { sub(/.* by: /, ""); print id "|" $0 }' "$WAIVERS")
[[ ${#ids[@]} -gt 0 ]] || fail "no bug of $TARGET is documented"
same "the waivers with a recipe" "$(grep -A 1 '^id = ' "$WAIVERS" | grep -c '^# Shown on ')" "$(grep -c '^id = ' "$WAIVERS")"

expect 1 "" "${check[@]}" "${cases[@]}" --waivers none
[[ $(results status) =~ ^((fail|crash) ?)+$ ]] || fail "not every documented recipe fails: $(results status)"
"$lockstep" "${check[@]}" "${cases[@]}" >log || true # with no pass among them, it is not green
same "the waivers of the documented recipes" "$(results note)" "${ids[*]}"

mkdir temporary
TMPDIR=$PWD/temporary expect 0 "" "${check[@]}" --shard "$SHARD"
same "what crashes leave behind" "$(find temporary -type f)" ""
[[ $(results status) == *waived* ]] || fail "shard $SHARD needed no waiver"

if [[ $TARGET == litert-gpu ]]; then
  expect_statuses 0 "pass pass pass" "" "$TARGET" --waivers none --case "add float32 a=9 act=tanh" \
    "add float16 a=3x76 b=3x76 values=extremes seed=367" "add float32 a=3x55 b=55 const=b"
  exit # identify needs an RNN to find the rest of a float profile
fi

# A shard may miss a rare rounding, so these cases go with a few of its own.
profile=$(query report.json 'j["targets"][0]["profile"]')
mapfile -t some < <(query report.json '"\n".join(c["case"] for c in j["cases"][:400])')
found="That is the built-in profile $profile."
# That profile also covers what XNNPACK leaves to LiteRT's vector loops, which this target declines.
[[ $TARGET != litert-xnnpack ]] ||
  found=": XNNPACK's ADD, infinity kept, subnormals flushed, an activation's bound may round to an even code"
expect 0 "$found" identify --target "$TARGET" --jobs 1 --case "${some[@]}" \
  'add int16 a=3x46 b=3x46 values=spread scales=multiples seed=10' 'add int8 a=256x256 values=sweep scales=dyadic' \
  'add float32 a=64 b=64 values='{tiny,nonfinite} 'add float32 a=9 b=9 act=tanh' 'add int16-shift a=99 b=99 values=ties' \
  'add int8 a=1 b=1 act=relu_n1_to_1 scales=coarse seed=1' 'add int8 a=1 skip_a=1 skip_b=1 values=ties seed=3' 'lstm int8 o=16 seed=5' \
  'fc int8 b='{1,9}' i=9 c=40 values=ties seed='{1..4} 'fc 16x8 b=9 i=9 c=99 sum32 values=ties' {logistic,tanh}' int16 a=99 scales=pot seed='{1..6} \
  'fc 16x8 b=1 i=129 c=4 no_bias seed=2' 'mul int8 a=999 scales=half' 'quantize int8 a=999 '{values=ties,from=int8} 'dequantize int8 a=99 zeros=high'

# Usage: finds FILTER WAIVER  The gate itself shows that bug.
finds() { expect 0 "waived: $2 (" "${check[@]}" --filter "$1"; }

case $TARGET in
  litert)
    finds 'mul int8' mul-wraps-at-16-bits
    finds 'fc 16x8' fc-sums-in-32-bits
    expect 1 'int8 peephole' "${check[@]}" --shard "$SHARD" --waivers none
    # What a stray read gives depends on the heap, and a failure that does not recur has no cause to name.
    holds report.json 'all(len(g["selection"].split()) > 1 or g["selection"].startswith("invalid=")
      for g in j["groups"] if g.get("confirmed", True))'
    # An error of one step is not shrunk to the sum that wraps.
    expect 1 "shrunk" "${check[@]}" --profile litert --waivers none --case 'add int8 a=99 act=relu6 scales=multiples seed=761'
    holds report.json '(lambda words: abs(int(words[-1]) - int(words[-4][:-1])) == 1)(j["groups"][0]["shrunk"]["message"].split())'
    ;;
  litert-xnnpack)
    finds 'sub int8' rank-not-raised
    expect 0 'asymmetrically, against the file' "${check[@]}" --case 'fc hybrid-sym b=2 i=9 c=4'
    # XNNPACK leaves these to LiteRT's kernels. That is no pass, but the profile has to know.
    left=(--profile xnnpack --case "add float32 a=3x64 act=tanh values=nonfinite"
      "add int8 a=1x2x1x2x1x2x1 b=2x1x2x1x2x1x3 values=ties seed=89")
    expect_statuses 2 "unsupported unsupported" "" "$TARGET" "${left[@]}"
    use_litert_python
    LOCKSTEP_PYTHON=$python LOCKSTEP_LITERT_RESOLVER=BUILTIN expect_statuses 2 "inconclusive inconclusive" \
      "left to a fallback" "python:$root/tools/share/adapters/litert_adapter.py" "${left[@]}"
    ;;
  tvm)
    # A tie at the activation's bound, operands that nearly cancel, and TANH are its arithmetic.
    expect_statuses 0 "pass pass pass pass" "" "$TARGET" --waivers none --case "add int8 a=1 act=relu_n1_to_1 scales=coarse" \
      "add int16 a=1 skip_a=30 scales=dyadic calls=run,run,run seed=696" "add int8 a=9 act=tanh" "add float32 a=0 const=a"
    ;;
  tflite-micro)
    # These differ if a product of two scales is rounded to float32.
    expect_statuses 0 "pass pass" "" "$TARGET" \
      --case "lstm int8 b=1 t=2 i=9 c=8 time_major cell_scale=-14 seed=532" \
      --case "lstm 16x8 t=4 i=29 c=17 proj_clip=2 cell_scale=-14 values=extremes calls=warm seed=183"
    # LiteRT has no result for these.
    expect_statuses 0 "pass pass pass" "" "$TARGET" --case "lstm int8 t=9 i=8 c=16 cell_scale=-"{16,20} "lstm 16x8 t=9 i=8 c=16 cell_scale=-17"
    ;;
esac
