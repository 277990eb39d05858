#!/bin/bash
# Lockstep replaces only what it wrote, and keeps the user's secrets out of that.
source tools/e2e/harness.sh
check=(check --target avx2 --case "$one_case")

# Usage: spares PATH ARGUMENT...  The command is refused, and the file or folder stays as it was.
spares() {
  rm -rf before && cp -R "$1" before
  expect 2 "$1" "${@:2}"
  diff -r before "$1" || fail "lockstep ${*:2} changed $1"
}

# Files, under names that give nothing away.
mkdir mine
cp "$samples/rnn_float.tflite" mine/model
cp "$here/faulty_port.so" mine/port
cp "$samples/dense_lstm_x.npy" mine/array
echo 'format = 1' >mine/waivers
echo '{"format": 1, "command": "check", "tool": {"lockstep": 1}}' >mine/settings
printf '# Notes\n## Lockstep passed\n' >mine/notes
printf '<?xml version="1.0"?>\n<testsuites name="mine"/>\n' >mine/results
for file in mine/*; do
  for flag in --json --junit --markdown --html; do spares "$file" "${check[@]}" $flag "$file"; done
done
spares mine/model inspect --json mine/model "$samples/lstm_int8.tflite"
spares mine/model explain "${check[@]:1}" --json mine/model
spares mine/model fuzz --target avx2 --cases 1 --json mine/model
spares mine/model merge absent.json --json mine/model
spares mine/model certify --target avx2 --out certificate --html mine/model
spares mine/model bench --json mine/model
spares mine/model selftest --json mine/model
spares mine/port firmware --board mps2-an386 "$here/faulty_port.c" --out mine/port
ln -s mine/model link && expect 2 "would overwrite" "${check[@]}" --json link
mkdir campaign && cp mine/notes campaign/summary.txt
spares campaign fuzz --target avx2 --cases 1 --slurm 2 --out campaign

# Any report gives way to any other, as does an empty file. A link stays one, and keeps its rights.
: >report
chmod 600 report
ln -s report linked
for command in "${check[*]:0:3} --filter elements=7777;rnn-step --shard 1/999" "inspect $samples/rnn_float.tflite" \
  'fuzz --target avx2 --cases 1' 'bench --target avx2 --filter lstm/float/mnist --seconds 0.001'; do
  # shellcheck disable=SC2086  # the command has several words
  "$lockstep" $command --json linked >log 2>&1 || true
  [[ -s report ]] || fail "$command wrote no report"
  expect 0 '' explain "${check[@]:1}" --json linked
done
for flag in --junit --markdown --html --json; do expect 0 '' "${check[@]}" $flag linked; done
same 'the report' "$(stat -c '%F %a' linked report | xargs) $(echo report*)" 'symbolic link 777 regular file 600 report'

# A profile is the user's as soon as they edit it.
identify=(identify --target avx2 --case "$one_case" --out)
spares mine/waivers "${identify[@]}" mine/waivers
spares report "${identify[@]}" report
for _ in 1 2; do expect 0 '' "${identify[@]}" found.toml; done
spares found.toml "${check[@]}" --json found.toml
echo 'single_rounding = true' >>found.toml
spares found.toml "${identify[@]}" found.toml

# A stream is added to.
echo 'the log so far' >ci.log
"$lockstep" "${check[@]}" --markdown /dev/stdout --junit /dev/fd/3 >>ci.log 3>>ci.log
same 'the log' "$(grep -cE '^(the log so far|## Lockstep passed|<testsuites .*|OK: 1 passed.*)$' ci.log)" 5

# Case folders.
mkdir work
cp "$samples/lstm_int8.tflite" work/model.tflite
echo mine | tee work/{README.txt,parameters.json} >work/caller_audio.npy
spares work export 'work/model.tflite#0.1' --out work
for _ in 1 2; do expect 0 '' export 'rnn float' --trace --out case; done
for file in README.txt model.tflite call0_tensor0.npy call1_mine.npy; do
  cp -R case edited && echo mine >>edited/$file
  spares edited export "$one_case" --out edited
  rm -r edited
done

# Certificates.
export KEY=in-the-environment
command="KEY='open sesame' FAULT=aborts-on-7 sh -c 'echo \"\$KEY at $PWD/here\" >&2; exec \"\$@\"' - $root/tools/share/workers/library_worker $here/faulty_port.so"
certify=(certify --suite gate@1 --scope 'add int32 !broadcast act=none elements<9' --out)
printf '[[waiver]]\nreason = "known"\ncases = "elements=7"\ntargets = "port:%s"\n' "$here/faulty_port.so" >w.toml
expect 0 'Target       port:faulty_port.so' "${certify[@]}" certificate --target "port:$here/faulty_port.so" \
  --waivers "$PWD/w.toml" --waivers "$PWD/w.toml"
! grep -rlF -e "$here" -e "$PWD" certificate || fail 'the certificate has a local path'
echo mine >certificate/outputs/notes.txt
spares certificate "${certify[@]}" certificate --target avx2
rm certificate/outputs/notes.txt

# No file has the value of a NAME=value, and the certificate has no command.
mkdir out
reports=(--json out/r.json --html out/r.html)
expect 1 'Target       exec:' "${certify[@]}" certificate --target "exec:$command" "${reports[@]}"
! grep -rlE 'library_worker|sesame' certificate || fail 'the certificate has the command'
expect 1 'FAILED' verify certificate
expect 1 'last words' check --target "exec:$command" --case "$one_case" --out out/cases \
  --json out/check.json --junit out/r.xml --markdown out/r.md
cp log out/log
expect 1 "FAIL " fuzz --target "exec:$command" --filter 'add int32 elements=7 !broadcast act=none' --cases 2 \
  --out out/findings --json out/fuzz.json
! grep -rlE 'sesame|aborts-on-7' out || fail 'a file has a value'

# A file's replay needs the values in the environment, and the one in a terminal has them.
replay=$(sed -n 's/^  replay: //p' out/log)
code=0 && bash -c "$replay" >log 2>&1 || code=$?
same 'a replay without the values' $code 2
code=0 && FAULT=aborts-on-7 bash -c "$replay" >log 2>&1 || code=$?
same 'a replay with them' $code 1
replay=$("$lockstep" check --target "exec:$command" --case "$one_case" | sed -n 's/^  replay: //p' || true)
code=0 && bash -c "$replay" >log 2>&1 || code=$?
same "the terminal's replay" $code 1

# Commands that differ only in a value stay two targets, and a waiver is for the one that it names.
worker="$root/tools/share/workers/library_worker $here/faulty_port.so"
printf '[[waiver]]\nreason = "known"\ncases = "add"\ntargets = "exec:FAULT=fails %s"\n' "$worker" >w.toml
expect 1 '' check --target exec:FAULT={wrong,fails,none}" $worker" --case "$one_case" --waivers w.toml --json r.json
holds r.json '[r["status"] for r in j["results"]] == ["fail", "waived", "pass"]
  and len({t["name"] for t in j["targets"]}) == 3 and "FAULT=fails" not in str(j)'
