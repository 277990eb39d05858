#!/bin/bash
# inspect and check on a collection of real models, which is not in this repository.
source tools/e2e/harness.sh
[[ -d ${LOCKSTEP_MODELS-} ]] || fail "LOCKSTEP_MODELS does not name a folder"

for model in "$LOCKSTEP_MODELS"/*/*.tflite; do
  if [[ $model == */user_anomaly_lstm_int8.tflite ]]; then
    expect 2 'computes garbage for them' inspect "$model" --json "${model##*/}.json"
  else
    expect 0 '' inspect "$model" --json "${model##*/}.json"
  fi
done
holds "$LOCKSTEP_MODELS/inventory.json" 'len(j) > 0 and all(
  [o["op"] for o in json.load(open(path.split("/")[1] + ".json"))["operators"]].count(op) == count
  for path, counts in j.items() for op, count in counts.items())'
expect 2 'computes garbage' check "$LOCKSTEP_MODELS"/*/*.tflite --target avx2 --json all.json
holds all.json '[r["status"] for r in j["results"] if r["status"] != "pass"] == ["invalid"] * 2'

"$root/conformance/judge/pins/pins_test" --gtest_filter=Pins.SeanetGoldenFiles >log || fail "the golden files"
grep -qF '[       OK ] Pins.SeanetGoldenFiles' log || fail "the golden files were not checked"

# Each runs whole, unless LiteRT lacks an operator. In one, it computes garbage.
expect 2 'computes garbage' check "$LOCKSTEP_MODELS"/*/*.tflite --target litert-ref litert --json whole.json
holds whole.json '{r["case"].split("/")[-1].split(".")[0] for r in j["results"] if r["status"] != "pass"}
  == {"user_anomaly_lstm_int8", "user_gesture_while_flex", "tflm_audio_preprocessor_int8"}'
