#!/bin/bash
# What release 0.3.0 stored keeps working. Never edit testdata/ to make this pass.
source tools/e2e/harness.sh
cp -RL "$root"/tools/release/testdata/0.3.0/. .
chmod -R u+w .

for certificate in certificate certificate-graphs; do expect 0 VERIFIED verify $certificate; done
expect 1 'The folder is intact' verify certificate-lengths

# Reports, as shards and as baselines.
expect 1 'on the path "fast"' merge shard-{1,2}.json --json merged.json
same 'the merged results' "$(query merged.json 'j["results"]')" "$(query whole.json 'j["results"]')"
expect 0 'failed as in the baseline' merge shard-{1,2}.json --baseline whole.json
expect 1 'with vectors of 2048 bits' merge lengths.json

# Findings.
expect 1 'FAILED: 1 of 1' check findings --target fault:mul-ties-up
expect 0 'OK: 1 passed' check findings --target reference
expect 1 '1 finding' merge findings --out gathered

# An export with a graph, run as a device would.
use_litert_python
"$python" "$root/conformance/folder/run_export.py" export
expect 0 'OK: 3 passed' check export --target files:export

for profile in identified.toml choices.toml certificate-graphs/profile.toml; do
  expect 0 'OK: 1 passed' check --target avx2 --case "$one_case" --profile $profile
done

# What it wrote is still known as Lockstep's own.
expect 0 'OK: ' check --target avx2 --case "$one_case" --json r.json --junit r.xml --markdown r.md --html r.html
expect 0 'OK: ' identify --target avx2 --case "$one_case" --out identified.toml
expect 0 'OK: ' certify --target avx2 --suite gate@1 --scope 'add int32 elements=7' --out certificate
