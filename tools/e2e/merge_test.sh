#!/bin/bash
# Merged shards give what the unsharded run gives.
source tools/e2e/harness.sh

# Usage: check_in_shards EXIT_CODE ARGUMENT...
check_in_shards() {
  expect "$1" "" check "${@:2}" --json whole.json --junit whole.xml
  cp log whole.txt
  for shard in 1 2 3; do "$lockstep" check "${@:2}" --shard $shard/3 --json $shard.json >log || true; done
  expect "$1" "" merge 3.json 1.json 2.json --json merged.json --junit merged.xml
  cp log merged.txt
  for format in txt json xml; do cmp {whole,merged}.$format || fail "merging check ${*:2}"; done
}

recipes=()
for size in 1 2 3 5 8 13 21 34; do
  recipes+=(--case "rnn float c=$size t=3" --case "rnn float c=$size t=9 i=4 act=relu6 values=saturate")
done
check_in_shards 0 --target reference --case 'add int8 a=9'
check_in_shards 2 --target eigen --case 'lstm int8' 'lstm int8 c=2' 'lstm int8 c=3'
check_in_shards 1 --target fault:relu6-as-relu "${recipes[@]}" --fail-fast
check_in_shards 1 --target fault:relu6-as-relu "${recipes[@]}"
cp whole.json baseline.json
check_in_shards 0 --target fault:relu6-as-relu "${recipes[@]}" --baseline baseline.json --fail-fast
check_in_shards 0 --target reference "${recipes[@]}"

expect 2 "missing shards: 2/3" merge 1.json 3.json
expect 2 "are both shard 1/3" merge 1.json 1.json 2.json 3.json
expect 2 "another number of shards" merge 1.json whole.json
other() { expect 0 "" check --shard 3/3 --json other.json "$@"; }
other --target reference "${recipes[@]}" --seed 1
expect 2 "another seed" merge 1.json 2.json other.json
other --target eigen "${recipes[@]}"
expect 2 "other targets" merge 1.json 2.json other.json
other --target reference "${recipes[@]}" --profile micro
expect 2 "another profile" merge 1.json 2.json other.json
other --target reference "${recipes[@]:2}"
expect 2 "other cases" merge 1.json 2.json other.json
head -c 300 3.json >other.json
expect 2 "other.json: not a whole report" merge 1.json 2.json other.json

campaign=(fuzz --target fault:relu6-as-relu fault:tanh-12-bits --filter 'rnn bytes<2000' --cases 900)
expect 1 "FAIL " "${campaign[@]}" --out whole --json whole.json
for shard in 1 2 3 4; do expect 1 "shard $shard/5" "${campaign[@]}" --shard $shard/5 --json f$shard.json; done
expect 2 "missing shards: 5/5" merge findings
expect 0 "OK: 0 cases" "${campaign[@]}" --shard 5/5 --json f5.json
expect 1 "FAIL " merge f{5,4,3,2,1}.json --json merged.json
diff <(grep -v '^ "out"' whole.json) <(grep -v '^ "out"' merged.json) || fail "merging the shards' reports"
mv findings moved
expect 1 "folder: merged/" merge moved --out merged --json merged.json
same_campaign whole merged

expect 2 "another command" merge f1.json 1.json
expect 1 "2 findings" merge moved --markdown page.md
grep -q "tanh-12-bits" page.md || fail "the merged page lacks a finding"
expect 2 "takes no --baseline" merge moved --baseline 1.json
expect 0 "" "${campaign[@]}" --seed 1 --shard 5/5 --json other.json
expect 2 "another seed" merge f{1,2,3,4}.json other.json
sed 's/"finished": true/"finished": false/' f5.json >other.json
expect 2 "has not finished" merge f{1,2,3,4}.json other.json
sed 's/"format": 1/"format": 2/' f5.json >other.json
expect 2 "format 2" merge f{1,2,3,4}.json other.json
