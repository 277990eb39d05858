#!/bin/bash
# The formats of a report, and --baseline, with hostile text and with a full disk.
source tools/e2e/harness.sh

formats=(--json r.json --junit r.xml --markdown r.md --html r.html)

# Usage: junit_has TESTS FAILURES ERRORS SKIPPED
junit_has() {
  /usr/bin/python3 -I - "$@" <<'EOF' || fail "r.xml does not have $*: $(cat r.xml)"
import sys, xml.etree.ElementTree as xml
root = xml.parse("r.xml").getroot()
found = [str(len(root.findall(".//" + tag))) for tag in ("testcase", "failure", "error", "skipped")]
skipped = str(sum(int(suite.get("skipped")) for suite in root))
assert found == [root.get("tests"), root.get("failures"), root.get("errors"), skipped] == sys.argv[1:]
assert set(root.attrib) <= {"name", "time", "tests", "failures", "errors"}  # Jenkins xUnit allows no more
EOF
}

# Three cases whose results the test decides, by the files that it leaves.
expect 0 '' export 'add int32 a=5 b=5' 'add int32 a=6 b=6' 'add int32 a=7 b=7' --out cases
folders=(cases/*/)
for folder in "${folders[@]}"; do cp "$folder/call0_expected.npy" "$folder/output0.npy"; done
check=(check cases --target files:cases --jobs 1)

echo 'an old bug' >"${folders[0]}/error.txt"
expect 1 'FAILED: 1 of 3' "${check[@]}" "${formats[@]}"
junit_has 3 1 0 0
grep -qF '| add int32 | **2/3, 1 FAIL** |' r.md || fail "r.md has no table"
sed '1s/^/\xef\xbb\xbf/; s/$/\r/' r.json >base.json
check+=(--baseline base.json)
expect 0 'OK: 2 passed, 1 failed as in the baseline' "${check[@]}" "${formats[@]}" --fail-fast
junit_has 3 0 0 1
expect 2 'its seed is 0, not 1' "${check[@]}" --seed 1
expect 2 'profile' "${check[@]}" --profile single-rounding
expect 1 'is judged more loosely: quantized ADD may be one step' "${check[@]}" --profile int8-one-step "${formats[@]}"
junit_has 4 1 0 1
holds r.json 'j["exit_code"] == 1 and "one step" in j["worse"][0]["loosened"]'
expect 2 'absent.json: No such file' check cases --target files:cases --baseline absent.json

rm "${folders[2]}"/output*.npy
echo 'no longer' >"${folders[2]}/unsupported.txt"
expect 1 'was pass, is now unsupported (1)' "${check[@]}" "${formats[@]}" --fail-fast
junit_has 3 1 0 1
holds r.json '[(w["before"], w["now"]) for w in j["worse"]] == [("pass", "unsupported")]'
expect 0 'OK: ' "${check[@]}" --filter 'elements<7'
rm -r "${folders[2]}"
expect 1 'was pass, is now fail (1)' "${check[@]}"
rm cases/index.json
expect 1 'was pass, is now missing (1)' "${check[@]}" "${formats[@]}"
junit_has 3 1 0 1
expect 2 'they share no case' "${check[@]}" --filter lstm
expect 2 'ERROR: ' check cases --target files:cases "${formats[@]}" --filter lstm
junit_has 1 0 1 0

hostile=$'</script><img src=x onerror="alert(1)"> ]]> &amp; \'\e[31m\a | [a](b) @all \xe2\x80\xae \xff\n``` \n'
# shellcheck disable=SC2016
hostile+='<img> $(touch injected) `touch injected` '"\\'"
expect 0 '' export 'add int32 a=5 b=5' --out "$hostile"
printf '%s' "$hostile" >"$hostile/error.txt"
expect 1 'FAILED: 1 of 1' check "$hostile" --target "files:$hostile" "${formats[@]}"
cp log terminal.txt
! LC_ALL=C grep -P '[\x00-\x09\x0b-\x1f\xff]|\xe2\x80\xae' terminal.txt r.xml r.md r.html || fail 'an escape got through'
cmark-gfm --unsafe --extension table --extension autolink r.md >markdown.html
/usr/bin/python3 -I - <<'EOF' || fail 'text became markup'
import html.parser, json, xml.etree.ElementTree as xml

class Page(html.parser.HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(open(path).read())
    def handle_starttag(self, tag, attributes): self.tags.append(tag)
    def handle_data(self, text): self.texts.append(text)

markdown, page = Page("markdown.html"), Page("r.html")
assert {*markdown.tags} == {*"h2 h3 pre code table thead tbody tr th td strong".split()}, markdown.tags
assert markdown.tags.count("th") == 2
assert page.tags.count("script") == 2 and "img" not in page.tags
data = json.loads(next(text for text in page.texts if text.startswith('{"')))
assert data["cases"]["names"][0].startswith("</script><img src=x")
assert json.load(open("r.json"))["results"][0]["case"].startswith("</script><img src=x")

texts = [open("terminal.txt").read(), "".join(markdown.texts), xml.parse("r.xml").find(".//failure").text]
replays = [text.split("replay: ")[-1].split("\n")[0] for text in texts]
replays.append(data["targets"][0]["replayStart"] + data["cases"]["replayEnds"]["0"])
assert len({*replays}) == 1, replays
open("replay.sh", "w").write(replays[0])
EOF
bash replay.sh >log && fail 'the replay passes'
cmp log terminal.txt || fail 'the replay is of another case'
[[ ! -e injected ]] || fail 'a name ran as a command'

many=(check --target avx2 --shard 1/400 --jobs 1)
for flag in --json --junit --markdown --html; do
  expect 0 '' check --target avx2 --case "$one_case" "$flag" kept
  cp kept earlier
  (ulimit -f 0 && "$lockstep" "${many[@]}" "$flag" kept 2>&1 || echo "exit $?") | tail -n 2 >log
  [[ $(<log) == *'cannot write kept: File too large'*'exit 2' ]] || fail "$flag past a size limit"
  [[ ! -e kept && $(<kept.stale) == "$(<earlier)" && -z $(find . -name '*.tmp') ]] || fail "$flag spoiled the earlier file"
  expect 2 'No space left' "${many[@]}" "$flag" /dev/full
  expect 2 'earlier/report' "${many[@]}" "$flag" earlier/report
done
code=0
"$lockstep" "${many[@]}" >/dev/full 2>log || code=$?
[[ $code == 2 ]] || fail "a full standard output gave $code"
expect 2 'named for two reports' "${many[@]}" --json kept --html ./kept
expect 2 'would overwrite a model' "${many[@]}" --html model.tflite

# A large run has one test for a mode's passes, and lists only its first failures.
expect 1 FAILED check --target fault:relu6-as-relu --filter 'add; rnn' --junit large.xml
(($(wc -c <large.xml) < 300000)) || fail "the JUnit file is large"
grep -q '<testcase classname="[^"]*add int8" name="the cases that pass">' large.xml || fail "it has no test for the passes"
grep -A 1 'name="further cases that fail"' large.xml | grep -q '<failure' || fail "the other failures are lost"
