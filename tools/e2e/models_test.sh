#!/bin/bash
# inspect, check and export on model files, as a user runs them.
source tools/e2e/harness.sh

expect 0 'float32[5,2,36] (inferred; stored as float32[])' inspect "$samples/rnn_float.tflite"
expect 0 '' check "$samples"/*.tflite --target avx2 --json samples.json
holds samples.json '{r["status"] for r in j["results"]} == {"pass"}'
expect 0 '' check --case "$samples/lstm_int8.tflite#0.1:wide:7" --target avx2

# As C source: what `xxd -i` writes, and what tflite-micro's users keep, saved on Windows.
bytes=$(od -An -v -tx1 "$samples/rnn_float.tflite" | sed 's/ / 0x/g; s/0x../&,/g')
printf 'unsigned char model[] = {\n%s\n};\nunsigned int model_len = 9;\n' "${bytes%,}" >xxd.h
printf '\xef\xbb\xbf/* {1, 2} "\n*/\n#include "model_data.h"\nconst int shape[] = {5, 2, 33};
alignas(16) const unsigned char g_model[] __attribute__((section(".a{"))) = { // 0x00,\n%s /* end */ };\n' \
  "${bytes^^}" | sed 's/$/\r/' >model_data.cc
expect 0 '' export "$samples/rnn_float.tflite#0.0" --out binary
sed 's/^unsigned char model\[\] =/#define MODEL/; s/$/ \\/' xxd.h >macro.h
for source in xxd.h model_data.cc macro.h; do
  expect 0 'OK: 3 passed' check $source --target avx2
  expect 0 '' export "$source#0.0" --out source
  cmp {binary,source}/model.tflite || fail "$source is another model"
done
cat xxd.h model_data.cc >two.cc
expect 2 'two.cc: it holds several models' inspect two.cc
head -n 50 xxd.h >cut.h
expect 2 'cut.h: the file is truncated' inspect cut.h

: >empty.tflite
head -c 5000 "$samples/lstm_int8.tflite" >cut.tflite
echo 'just some text' >text.tflite
truncate -s 1G zeros.tflite
mkdir folder.tflite
for name in inspect check; do
  target=()
  [[ $name == inspect ]] || target=(--target avx2) # the sanitized build has no emulated workers
  expect 2 'empty.tflite: the file is empty' $name empty.tflite "${target[@]}"
  expect 2 'cut.tflite: the file is truncated' $name cut.tflite "${target[@]}"
  expect 2 'text.tflite: not a .tflite' $name text.tflite "${target[@]}"
  expect 2 'zeros.tflite: not a .tflite' $name zeros.tflite "${target[@]}"
  expect 2 'is a folder' $name folder.tflite "${target[@]}"
  expect 2 'absent.tflite: No such file' $name absent.tflite "${target[@]}"
done

expect 0 '' export 'lstm int8 b=1 t=2 i=3 c=4 invalid=cell-scale-range' --out invalid
expect 2 'computes garbage' inspect invalid/model.tflite --json invalid.json
holds invalid.json '[o["op"] for o in j["operators"] if not o["valid"]] == ["UNIDIRECTIONAL_SEQUENCE_LSTM"]'
expect 2 'computes garbage' check invalid/model.tflite --target avx2
expect 0 'LiteRT cannot run' inspect invalid/model.tflite --profile micro
expect 0 'LiteRT cannot run' export invalid/model.tflite --profile micro --out for-micro
expect 2 'would overwrite' inspect invalid/model.tflite --json invalid/model.tflite

expect 0 '' export 'lstm float b=2 t=?3 i=7 c=5 o=3' --out one
holds one/manifest.json 'j["static_output"]["shape"] == [2, -1, 3] and "bounds" in j["calls"][0]'
expect 0 '' check one --target avx2
expect 0 '' check --case one --target avx2
expect 0 '' check one/model.tflite --input one/call0_tensor0.npy --target avx2
expect 2 '(float32[2,?,7])' check one/model.tflite --input one/call0_expected.npy --target avx2
expect 1 'output0.npy: No such file' check one --target files:one
cp one/call0_expected.npy one/output0.npy
expect 0 '' check one --target files:one
expect 2 'already holds output0.npy' export 'add int8 a=2 b=2' --out one

expect 0 '12 cases' export "$samples/lstm_int8.tflite" --format circle --out many
expect 0 '1 LSTM' inspect many/000001-lstm/model.circle
expect 0 '' check many --target avx2 --json many.json
holds many.json '[r["status"] for r in j["results"]] == ["pass"] * 12'
