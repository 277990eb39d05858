#!/bin/bash
# certify and verify on the whole gate. //conformance/certificate has more ways of cheating.
source tools/e2e/harness.sh

# Usage: modes_at LEVEL DIR
modes_at() {
  query "$2/certificate.json" "*(name for name, mode in j['modes'].items() if mode['level'] == '$1'), sep=', '"
}

"$lockstep" certify --target avx2 --out avx2 --jobs 1 >log 2>&1 &
until [[ -e avx2/unfinished/outputs/0001.zst ]]; do
  kill -0 $! || fail 'certify ended before it was interrupted'
  sleep 0.02
done
stop KILL
expect 1 'has not finished' verify avx2
expect 2 'a run of another binary' certify --target reference --out avx2
expect 0 'Resumed: ' certify --target avx2 --out avx2
expect 0 'VERIFIED: 74 of 74 modes in scope are certified (74 complete' verify avx2
grep -qF "$(sha256sum <"${lockstep%/*}/share/workers/avx2" | cut -d' ' -f1)" log || fail 'no hash of the binary'
(cd avx2 && sha256sum --check --quiet SHA256SUMS) || fail 'sha256sum disagrees'

cp avx2/SHA256SUMS earlier
(ulimit -f 8 && expect 2 'File too large' certify --target avx2 --out avx2)
(cd avx2 && sha256sum --check --quiet ../earlier) || fail 'a full disk spoiled the earlier certificate'
expect 2 'cannot write the folder earlier/new' certify --target avx2 --out earlier/new
expect 2 'no part of a certificate' certify --target avx2 --out .
expect 2 'for one target' certify --target avx2 reference --out two
expect 2 'holds no certificate' verify .

expect 1 'FAILED: 72 of 74' certify --target fault:relu-floor-raw-zero --scope 'bytes<=400' --out faulty
same refused "$(modes_at none faulty)" 'add int8, add uint8'
sed -i 's/\tfail\t/\tpass\t/' faulty/results.tsv
sed -i 's/NOT CERTIFIED/complete     /' faulty/certificate.txt
(cd faulty && sha256sum ./*.{json,txt,tsv,toml} outputs/* >SHA256SUMS)
expect 1 'wrong verdict: listed as pass, but its outputs give fail' verify faulty
grep -q '^add int8  *NOT CERTIFIED' log || fail 'verify repeats the forgery'

# Outputs made elsewhere, of which one was not brought back.
scope='add int32|int64 calls=1 elements=2'
expect 0 '' export --suite gate --filter "$scope" --out board
for folder in board/*/; do cp "$folder/call0_expected.npy" "$folder/output0.npy"; done
rm "$(dirname "$(grep -l '"add int64' board/*/manifest.json | head -n 1)")/output0.npy"
printf '{"format": 1, "scope": "%s", "chip": "<b>\\u001b[2J\\nVerdict"}' "$scope" >board/target.json
expect 1 'NOT CHECKED  repeat the calls' certify --target files:board --out files
same refused "$(modes_at none files)" 'add int64'
expect 0 'OK: 1 of 1' certify --target files:board --scope int32 --out files --html files.html
expect 0 'narrowed to: int32' verify files
grep -qF 'chip: <b>\x1b[2J' log || fail 'the chip is not shown as text'

# With no scope, a folder answers for every operator, so one that failed there is not left out.
scope='add int32 calls=1 elements=2; rnn-step float calls=1 c=1'
expect 0 '' export --suite gate --filter "$scope" --out steps
for folder in steps/*-add/; do cp "$folder/call0_expected.npy" "$folder/output0.npy"; done
expect 1 'FAILED' certify --target files:steps --scope "$scope" --out unscoped
same refused "$(modes_at none unscoped)" 'rnn-step float'
