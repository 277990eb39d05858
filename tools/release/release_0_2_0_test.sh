#!/bin/bash
# What release 0.2.0 stored keeps working. Never edit testdata/ to make this pass.
source tools/e2e/harness.sh
cp -RL "$root"/tools/release/testdata/0.2.0/. .
chmod -R u+w .
ln -s "$root/tools/share/workers" workers

# The second would not be granted today, but keeps the rules of its edition.
for certificate in certificate certificate-lax; do expect 0 VERIFIED verify $certificate; done

# Reports, as baselines and as shards.
check=(check --filter 'add int8 elements=17; rnn float c=3 i<5; lstm float c=3 i<5' --baseline whole.json)
expect 0 '0 worse' "${check[@]}" --target 'exec:workers/fault_worker none'
expect 1 'was pass, is now fail' "${check[@]}" --target 'exec:workers/fault_worker clip-never-read+state-wiped-per-call'
expect 0 'failed as in the baseline' merge shard-{1,2}.json --baseline whole.json
expect 1 FAILED merge shard-{1,2}.json --json merged.json
same 'the merged results' "$(query merged.json 'j["results"]')" "$(query whole.json 'j["results"]')"
# What LiteRT's own kernels ran in XNNPACK's place counted as passed, and is no loss now.
expect 0 '0 worse' check --target litert-xnnpack --filter 'add float32 elements=17; rnn float c=3 i=1' \
  --baseline xnnpack.json

# A port of its header is not asked for the newer operators, even if it is compiled anew.
sed '/\.scope = /d; s/= LOCKSTEP_PORT_VERSION/= 2/' "$root/examples/port/port.c" >older.c
cc -O2 -shared -fPIC -I "$root/models" older.c -o older.so -lm
expect 0 'OK: ' check --target port:older.so --filter 'add int8 elements=17; fc int8 i=17' --json older.json
holds older.json '[c["mode"] for c in j["cases"] if c.get("followed") and c["mode"] != "add int8"] == []'
holds older.json '{(r["case"][:2], r["status"]) for c, r in zip(j["cases"], j["results"]) if not c.get("followed")} == {("ad", "pass"), ("fc", "unsupported")}'

# Findings.
expect 1 'FAILED: 1 of 2' check findings --target fault:relu6-as-relu
expect 0 'OK: 2 passed' check findings --target reference
expect 1 '2 findings' merge findings --out gathered

# An export, whose operators have lower versions than today's, filled in as a device would.
for file in export/*/call?_expected*.npy; do cp "$file" "$(sed -E 's/call(.)_expected/output\1/' <<<"$file")"; done
expect 0 'OK: 3 passed' check export --target files:export
expect 0 'OK: 2 passed' check --case 'add float16 a=3' 'lstm float c=2 diagonal' --target files:export

# Profiles.
for profile in identified.toml micro.toml certificate/profile.toml; do
  expect 0 'OK: 1 passed' check --target avx2 --case 'add int8 a=3' --profile $profile
done

# What it wrote is still known as Lockstep's own, and what the user added is not.
expect 0 'OK: ' check --target avx2 --case "$one_case" --json r.json --junit r.xml --markdown r.md --html r.html
expect 0 'OK: ' identify --target avx2 --case "$one_case" --out identified.toml
touch traced/call0_mine.npy
expect 2 'already holds call0_mine.npy' export "$one_case" --out traced
rm traced/call0_mine.npy
expect 0 'Wrote 1 case' export "$one_case" --out traced
expect 0 'OK: ' certify --target avx2 --suite gate@1 --scope 'add int32 elements=7' --out certificate
