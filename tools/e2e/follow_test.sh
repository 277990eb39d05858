#!/bin/bash
# `check` and `fuzz` find the paths of a port that tells them, by its labels or its instrumentation.
source tools/e2e/harness.sh

# Usage: build NAME FLAG...
build() { ${CC:-cc} -O2 -shared -fPIC -iquote "$root" -iquote "$root/models" "$here/dispatching_port.c" -o "$1.so" -lm "${@:2}"; }
trace=-fsanitize-coverage=trace-pc,trace-cmp
rnn=(--filter 'rnn float')
cases() { query "$1" '[(c["position"], c["case"]) for c in j["cases"]], j["targets"][0].get("functions"), j["targets"][0].get("never_ran")'; }

# The suite misses this size.
real='-DTAKEN=s->cells==200&&s->batch==2'
build real "$real"
expect 0 'none failed' check --target port:real.so "${rnn[@]}" --no-follow
expect 0 'none failed' check --target port:real.so "${rnn[@]}" --suite gate@2
expect 1 'on the path "fast"' check --target port:real.so "${rnn[@]}" --json real.json
holds real.json '[g["shrunk"]["case"] for g in j["groups"]] == ["rnn float b=2 t=1 i=1 c=200 seed=0"]'
holds real.json 'j["targets"][0]["paths"]["fast"] >= len(j["groups"][0]["cases"])'
expect 1 'give a wrong value' check --target port:real.so --case "$(query real.json 'j["cases"][j["groups"][0]["example"]]["case"]')"
# A path that few cases take, and that is wrong only if three more things meet.
build factor '-DTAKEN=s->cells==72' '-DWRONG=(op->activation==LOCKSTEP_RELU6&&s->time_major&&!op->rnn.w.constant)'
expect 0 'none failed' check --target port:factor.so "${rnn[@]}" --no-follow
expect 1 'on the path "fast"' check --target port:factor.so "${rnn[@]}"
expect 1 'give a wrong value' check --target port:factor.so --filter 'rnn float c=72'
build right "$real" -DWRONG=0
expect 0 'more that follow the code paths' check --target port:right.so "${rnn[@]}"
NO_LABELS=1 expect 0 'none failed' check --target port:right.so "${rnn[@]}" --json silent.json
holds silent.json 'not any(c.get("followed") for c in j["cases"])'

# Two paths that are wrong alike are two groups, and each shrinks within its own.
build two '-DTAKEN=s->cells==96' '-DSECOND=s->cells==80'
expect 1 '' check --target port:two.so "${rnn[@]}" --json two.json
holds two.json 'sorted((g["path"], g["shrunk"]["case"].split()[5]) for g in j["groups"]) == [("fast", "c=96"), ("second", "c=80")]'

# No real model has these sizes, so only the comparisons lead to them.
odd='-DTAKEN=s->cells==91&&s->batch==13&&s->inputs%23==0'
export NO_LABELS=1
for compiler in gcc clang-19; do
  CC=$compiler build odd "$odd" "$trace"
  expect 1 'on the path "fast_rnn"' check --target port:odd.so "${rnn[@]}"
  grep -q 'never ran.*unused_kernel' log || fail "it does not name the function that never ran"
  ! grep -q 'never ran.*lockstep_get_port' log || fail "it names a function that ran at the start"
  CC=$compiler build product '-DTAKEN=s->cells*s->steps==1517' "$trace"
  expect 1 'on the path "fast_rnn"' check --target port:product.so "${rnn[@]}"
done
build folded "$real" "$trace" -DFOLDED
expect 1 'on the path "fast_rnn or twin_rnn"' check --target port:folded.so "${rnn[@]}"
! grep -qE 'never ran.*(fast|twin)_rnn' log || fail "it names a function that ran under its other name"

# The cases depend on the build and the seed, but not on the jobs or the shards.
build odd "$odd" "$trace"
expect 1 '' check --target port:odd.so "${rnn[@]}" --jobs 1 --json whole.json
for shard in 1 2 3; do "$lockstep" check --target port:odd.so "${rnn[@]}" --shard "$shard/3" --json "$shard.json" >log || true; done
expect 1 'on the path "fast_rnn"' merge {1,2,3}.json --json merged.json
same "the cases of the shards" "$(cases merged.json)" "$(cases whole.json)"
"$lockstep" check --target port:odd.so "${rnn[@]}" --seed 1 --json seed.json >log || true
holds seed.json "not {c['case'] for c in j['cases']} & {c['case'] for c in json.load(open('whole.json'))['cases']}"

# Another build is led to other cases. They show its known bug, which is no regression, and a new one.
build known '-DTAKEN=s->cells==200' "$trace"
expect 1 '' check --target port:known.so "${rnn[@]}" --json known.json
build known '-DTAKEN=s->cells==200' "$trace" -O1
expect 0 '0 worse' check --target port:known.so "${rnn[@]}" --baseline known.json --json again.json
holds again.json "any(r['status'] == 'fail' and r['case'] not in open('known.json').read() for r in j['results'])"
build known '-DTAKEN=s->cells==200' '-DSECOND=s->cells==211' "$trace"
expect 1 'on the path "second_rnn"' check --target port:known.so "${rnn[@]}" --baseline known.json

build blind '-DTAKEN=s->cells==211&&s->batch==13'
expect 0 '0 findings' fuzz --target port:blind.so --cases 8000
build steered '-DTAKEN=s->cells==211&&s->batch==13' "$trace"
expect 1 'b=13 t=1 i=1 c=211' fuzz --target port:steered.so --cases 8000 --out steered
unset NO_LABELS
expect 1 'b=2 t=1 i=1 c=200' fuzz --target port:real.so --filter 'rnn float c=200 b=2' --cases 20 --out aimed
expect 0 '20 cases' fuzz --target port:right.so --filter 'rnn float c>500 c%64=0 i=77 t<3 act=relu6 time_major' --cases 20 --out narrow

PATHS='general; fast' expect 0 'none failed' check --target port:right.so
PATHS='general; fast; third' expect 2 'the path "third"' check --target port:right.so
