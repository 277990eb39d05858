#!/bin/bash
# How release 0.1.0 (commit cf718d0) made this folder, apart from the two *-format-1 entries, which
# are older. It is a record: running it with a later Lockstep would pin nothing.
# Usage: record.sh LOCKSTEP
cd "$(dirname "$0")" || exit
clang-19 -O2 -shared -fPIC port.c -o port.so -lm
port=(--target port:port.so)
small='add int8 elements=17; rnn float c=3 i<5; lstm float c=3 i<5'

FIELDS=fields.txt "$1" check "${port[@]}" \
  --case 'lstm int8 b=2 t=3 i=4 c=6 o=5 peephole proj_bias layer_norm cell_clip=2 proj_clip=0.5'

"$1" export --out export \
  'add int8 a=?2x1x3 b=4x3 act=relu6 calls=run,resize' 'add float32 a=5 const=b' \
  'rnn hybrid-asym b=2 t=2 i=3 c=4 calls=warm' 'rnn float t=2 i=2 c=3' \
  'lstm int8 b=2 t=2 i=3 c=4 o=2 peephole layer_norm calls=run,run,reset' \
  'lstm float t=?2 i=2 c=3 cifg time_major' 'add int8 a=2x3 invalid=shapes'
"$1" export --out circle --format circle 'lstm 16x8 t=2 i=2 c=3'

check=("$1" check "${port[@]}" --suite gate@1 --filter "$small")
export BUGS=tail
"${check[@]}" --json whole.json
for shard in 1 2; do "${check[@]}" --shard $shard/2 --json shard-$shard.json; done

export BUGS=tail,relu6,cell
fuzz=("$1" fuzz "${port[@]}" --filter 'bytes<900 !invalid' --cases 1000 --seed 3)
"${fuzz[@]}" --out findings --json campaign.json
for shard in 1 2; do "${fuzz[@]}" --shard $shard/2 --out campaign-shards; done

"$1" certify "${port[@]}" --suite gate@1 --waivers waivers.toml --out certificate-failed \
  --scope 'add int8 elements=17; rnn float c=3 bytes<400; rnn float act=relu6 bytes<1500 values=saturate; lstm float c=3 i<5'

# Outputs without states, from an emulator that declines the unusual cases of one mode.
scope='add int64 rank=1 elements=97; add int64 act=tanh elements=60; '
scope+='rnn|lstm hybrid-sym c=1 i=1 b=1 t=1 calls=1 bytes<200; rnn hybrid-sym act=sign_bit bytes<450'
"$1" export --suite full@1 --filter "$scope" --out board
for case in board/*/; do
  for file in "$case"/call?_expected.npy; do cp "$file" "$case/output${file: -14:1}.npy"; done
  if grep -q '"name": *"rnn.*act=sign_bit' "$case/manifest.json"; then
    rm "$case"/output*.npy
    echo 'no such activation' >"$case/unsupported.txt"
  fi
done
echo '{"format": 1, "emulated": true, "name": "board", "chip": "Cortex-M55"}' >board/target.json
"$1" certify --target files:board --suite full@1 --scope "$scope" --out certificate-full
rm -r board port.so
