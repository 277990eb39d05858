#!/bin/bash
# Waivers, baselines, shards, files: and a resumed certificate cannot hide a failure.
source tools/e2e/harness.sh
port=(--target "port:$here/faulty_port.so")

# Usage: edit FILE STATEMENT  Changes `y`, the file's array.
edit() { /usr/bin/python3 -c "import numpy as np; y = np.load('$1'); $2; np.save('$1', y)"; }

# Usage: fill FOLDER  Leaves the right answers as a device would.
fill() { find "$1" -name 'call?_expected*.npy' | while read -r file; do cp "$file" "$(sed -E 's/call(.)_expected/output\1/' <<<"$file")"; done; }

# A waiver's max_error holds for every call and every state.
printf '[[waiver]]\ncases = "rnn; lstm"\nreason = "small"\nmax_error = 0.001\n' >small.toml
expect 0 '' export 'lstm float t=3 i=4 c=5 calls=run,reset' "$one_case" --out small
lstm=small/000001-lstm
for spoiled in '' output1.npy output0_c.npy; do
  fill small
  for file in $lstm/output0{,_h}.npy; do edit "$file" 'y.flat[-1] += 2e-4'; done
  [[ -z $spoiled ]] && expect_statuses 0 'waived pass' '' files:small small --waivers small.toml && continue
  edit "$lstm/$spoiled" 'y.flat[0] = np.nan'
  expect_statuses 1 'fail pass' '' files:small small --waivers small.toml
done

# files:
expect 0 '' export 'add int16 a=4096 values=sweep' "$one_case" --profile single-rounding --out board
fill board
expect_statuses 0 'pass pass' 'profile single-rounding' files:board board
echo '{"format": 1, "scpoe": "add"}' >board/target.json
expect 2 "target.json: 'scpoe' is not a key" check board --target files:board
echo '{"format": 1, "scope": "add"}' >board/target.json
echo 'too hard' >board/000002-add/unsupported.txt
expect_statuses 1 'pass fail' 'both unsupported.txt and outputs' files:board board
rm -r board/000002-add
expect_statuses 1 'pass fail' 'its folder is gone' files:board board
expect_statuses 2 'pass invalid' 'its folder is gone' reference board --profile litert
mkdir boards && cp -R board boards
expect_statuses 2 'pass invalid' 'its folder is gone' reference boards --profile litert

# Baselines.
cp "$samples/add_broadcast_int8.tflite" m.tflite
expect 0 '' check m.tflite --target avx2 --json model.json
for path in ./m.tflite "$PWD/m.tflite"; do
  expect 0 '' check "$path" --target avx2 --baseline model.json --json r.json
  holds r.json 'j["baseline"]["absent"] == 0'
done
expect 2 'they share no case' check --case "$one_case" --target avx2 --baseline model.json
cases=(--case "$one_case" 'add int32 a=2')
expect 0 '' check "${port[@]}" "${cases[@]}" --json b.json
for _ in first retry; do
  FAULT=aborts-on-7 expect 1 'only a run that passes all its cases' check "${port[@]}" "${cases[@]}" --baseline b.json --json ./b.json
done

expect 0 'is the baseline' check "${port[@]}" "${cases[@]}" --baseline b.json --json b.json --filter 'elements=2'
holds b.json 'len(j["results"]) == 2'
expect 2 'only --json may replace' check "${port[@]}" "${cases[@]}" --baseline b.json --markdown b.json

# Shards of other lists.
expect 0 '' check --target avx2 --case 'add int32 a='{1,2} --shard 1/2 --json 1.json
expect 0 '' check --target avx2 --case 'add int32 a='{3,4} --shard 2/2 --json 2.json
expect 2 'it has other cases' merge 1.json 2.json

# A resumed certificate is of one build, whichever of its files changed.
# Usage: resumes_only_unchanged TARGET COMMAND...  The command changes what the target loads.
resumes_only_unchanged() {
  rm -rf half
  local certify=(certify --target "$1" --scope 'add int32 elements=7 act=none !broadcast' --out half)
  (ulimit -f 1 && expect 2 'File too large' "${certify[@]}")
  cp -R half kept
  expect 0 RESUMED "${certify[@]}"
  rm -r half && mv kept half
  "${@:2}"
  expect 2 'a run of another binary' "${certify[@]}"
}
helper() { echo "int helper = $1;" | clang-19 -shared -fPIC -x c - -o libhelper.so; }
helper 1
clang-19 -shared -fPIC -I "$root/models" "$here/faulty_port.c" -o linked.so -Wl,--no-as-needed -L. -lhelper -Wl,-rpath,"$PWD"
resumes_only_unchanged port:linked.so helper 2

export LOCKSTEP_PYTHON=/usr/bin/python3 FAULT=
{ echo 'import neighbour' && cat "$here/faulty_adapter.py"; } >adapter.py
echo 'version = 1' >neighbour.py
resumes_only_unchanged python:adapter.py sed -i s/1/2/ neighbour.py
