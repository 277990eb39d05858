#!/bin/bash
# What release 0.1.0 stored keeps opening. Never edit testdata/ to make this pass: if it fails, users
# of that release are affected. So it shares no helper, and it pins no wording.
set -euo pipefail
root=$PWD
cp -RL tools/release/testdata/. "$TEST_TMPDIR"
cd "$TEST_TMPDIR"
chmod -R u+w .

fail() {
  cat log >&2
  echo "FAILED: $*" >&2
  exit 1
}

# Usage: exits CODE ARGUMENT...
exits() {
  local code=0
  "$root/tools/lockstep" "${@:2}" >log 2>&1 || code=$?
  [[ $code == "$1" ]] || fail "lockstep ${*:2} exited with $code, not $1"
}

# Usage: holds FILE CONDITION, a Python expression in which `j` is the file's JSON
holds() {
  /usr/bin/python3 -IS - "$@" <<'PYTHON' || fail "in $1, this does not hold: $2"
import json, sys
def load(path): return json.load(open(path))
def column(rows, *keys): return [" ".join(str(row.get(key)) for key in keys) for row in rows]
def keeps(new, old):  # keys may be added, and prose and diagnostics may improve
    if isinstance(old, dict):
        free = """lockstep message note explanation details faults
                  passing_profiles bound_used map wrong_elements""".split()
        return all(key in new and (key in free or keeps(new[key], old[key])) for key in old)
    return len(new) == len(old) and all(map(keeps, new, old)) if isinstance(old, list) else new == old
j = load(sys.argv[1])
sys.exit(not eval(f"({sys.argv[2]})"))
PYTHON
}

# Usage: checks CODE RESULTS ARGUMENT...  Each result is a failure's kind, or else the status.
checks() {
  exits "$1" check "${@:3}" --json r.json
  holds r.json "[r['failure']['kind'] if r['status'] == 'fail' else r['status'] for r in j['results']] == '$2'.split()"
}

# Usage: fill_in FOLDER  Stores the right answers as a device's outputs.
fill_in() {
  find "$1" -name 'call?_expected*.npy' | while read -r file; do
    cp "$file" "$(sed -E 's/call(.)_expected/output\1/' <<<"$file")"
  done
}

cp "$root/tools/release/port.so" .
port=(--target port:port.so)

# Waivers and a profile, with every key.
exits 0 export 'add int8 a=3' 'lstm float c=3' --out wrong-cell
fill_in wrong-cell
cp wrong-cell/000002-lstm/output0_{h,c}.npy
checks 1 'pass state' wrong-cell --target files:wrong-cell
checks 0 'pass waived' wrong-cell --target files:wrong-cell --waivers waivers.toml
checks 0 pass "${port[@]}" --waivers waivers.toml --case 'add int8 a=17'
holds r.json 'column(j["targets"][0]["waivers"], "id", "passing") == ["tail 1", "cell 0"]'
ties=(--target fault:add-ties-up --case 'add int8 a=99 values=ties')
checks 1 value "${ties[@]}"
checks 0 pass "${ties[@]}" --profile profile.toml
for profile in litert single-rounding micro xnnpack armv7 tvm onert; do
  checks 0 pass --target reference --profile $profile --case 'add int32 a=3'
done

# Certificates. `verify` expands the whole suite and compares its digest with the stored one.
holds certificate-format-1/certificate.json 'j["suite"] == "gate@1" and
  j["suite_digest"] == "029ee14792644f5989ca280d1e54ea2b32ae7b700decd763929cce7ec2477644"'
holds certificate-full/certificate.json 'j["suite"] == "full@1" and
  j["suite_digest"] == "3b6832997893350e31291f4641367470ddc9103b03d69a03465d8edc1cd390d6"'
exits 0 verify certificate-format-1
exits 0 verify certificate-full
# An honest record of failures exits with 1 too, but no file of it is blamed.
exits 1 verify certificate-failed
! grep -E 'certificate\.(txt|json)|results\.tsv|SHA256SUMS' log || fail "an honest certificate is rejected"
cp -R certificate-format-1 forged
sed -i 's/core, WITH WAIVERS/complete          /' forged/certificate.txt
(cd forged && sha256sum ./*.{json,txt,tsv,toml} outputs/* >SHA256SUMS)
exits 1 verify forged
grep -qF certificate.txt log || fail "the forged file is not named"

# Reports as baselines. The stored shards merge into the stored whole.
gate=(check "${port[@]}" --suite gate@1 --filter 'add int8 elements=17; rnn float c=3 i<5; lstm float c=3 i<5')
same_run='all(keeps(j[key], load("whole.json")[key]) for key in "format command suite seed shard listed_cases".split())
  and column(j["cases"], "case", "position", "mode") == column(load("whole.json")["cases"], "case", "position", "mode")'
exits 0 "${gate[@]}" --baseline whole.json --json r.json
holds r.json "$same_run and j['worse'] == [] and j['baseline']['absent'] == 0"
clang-19 -O2 -shared -fPIC -I "$root/models" "$root/examples/port/port.c" -o example.so -lm
exits 1 "${gate[@]/port.so/example.so}" --baseline whole.json --json r.json
holds r.json '{(w["case"][:10], w["before"], w["now"]) for w in j["worse"]} == {("lstm float", "pass", "unsupported")}'
checks 0 'value pass' --target avx2 --profile single-rounding --baseline report-format-1.json \
  --case 'add int8 a=256x256 values=sweep scales=dyadic' 'add int32 a=5 b=5'
exits 1 merge shard-2.json shard-1.json --json r.json --junit r.xml --markdown r.md --html r.html
holds r.json "$same_run and keeps(j['results'], load('whole.json')['results'])"
exits 0 merge shard-1.json shard-2.json --baseline whole.json
exits 2 merge shard-1.json

# A campaign's shards, and its findings. Another build does not resume it, but keeps its folders.
exits 1 merge campaign-shards --out merged --json r.json
holds r.json 'all(keeps(j[key], load("campaign.json")[key]) for key in "format command cases counts findings".split())'
for folder in findings merged; do
  checks 1 'pass pass value' $folder --target fault:relu6-as-relu
  checks 0 'pass pass pass' $folder "${port[@]}"
done
exits 0 fuzz "${port[@]}" --filter 'bytes<900 !invalid' --cases 1000 --seed 3 --out findings
checks 0 'pass pass pass' findings "${port[@]}"

# An export: made again, replayed, and filled in as a device would.
mapfile -t recipes < <(/usr/bin/python3 -IS -c 'import glob, json
for path in sorted(glob.glob("export/*/manifest.json")): print(json.load(open(path))["name"])')
mkdir fresh
exits 0 export "${recipes[@]}" --out fresh/export
exits 0 export 'lstm 16x8 t=2 i=2 c=3' --format circle --out fresh/circle
for file in export/*/*.{tflite,npy} circle/*.{circle,npy}; do cmp "$file" "fresh/$file" || fail "$file has changed"; done
for file in export/index.json export/*/manifest.json circle/manifest.json; do
  holds "fresh/$file" "keeps(j, load('$file'))"
done
checks 0 'pass pass pass pass pass pass refused pass' export circle --target reference
fill_in export
echo 'an invalid model' >export/000007-add/unsupported.txt
echo '{"format": 1, "scope": "add; rnn; lstm", "profile": "litert", "emulated": false, "name": "board",
  "chip": "Cortex-M55", "compiler": "gcc 13", "flags": "-O2", "version": "1.2"}' >export/target.json
checks 0 'pass pass pass pass pass pass refused' export --target files:export
cp export/000005-lstm/output{0,2}_c.npy
checks 1 'pass pass pass pass state pass refused' --case "${recipes[@]}" --target files:export

# The paths and names that the manual gave.
checks 0 'pass pass pass pass pass pass' --target avx2 neon neon-dot armv7 reference eigen --case 'lstm float c=3'
checks 1 value --target fault:peephole-over-outputs --case 'lstm int8 c=2 o=1 peephole'
exits 0 check "$root"/models/samples/{add_broadcast_int8,rnn_float,lstm_{dynamic_time,float,hybrid,int8}}.tflite --target avx2
exits 0 inspect "$root/models/samples/lstm_int8.tflite" --json r.json
holds r.json '"UNIDIRECTIONAL_SEQUENCE_LSTM True" in column(j["operators"], "op", "valid")'
(cd "$root" && ls conformance/folder/run_export.py tools/adapters/{litert_adapter.py,{requirements/litert.txt,waivers/litert.toml}})
tar --extract --file "$root/tools/archive/lockstep.tar.gz"
clang-19 -O2 -shared -fPIC -I lockstep/share/include lockstep/samples/port.c -o rebuilt.so -lm
lockstep/lockstep check lockstep/samples/rnn_float.tflite --target port:example.so port:rebuilt.so >log || fail "the archive"
