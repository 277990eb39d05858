#!/bin/bash
# Whole models, tapped and untouched, on each kind of target that loads them.
source tools/e2e/harness.sh
use_litert_python
fetch_tflite_library x86_64
readonly data=$here/testdata gru=$samples/gru_step_int8.tflite frames=$samples/gru_frames.npy
readonly loop=$samples/gru_loop_float.tflite stateful=$samples/lstm_stateful_float.tflite

# Usage: numpy STATEMENTS
numpy() { "$python" -c "import numpy as np; $1"; }

for name in movements until_small sparse; do "$python" "$here/make_graphs.py" $name; done

# Loops, variables, unrolled and fused layers. The tapped graph has every pass.
for model in "$loop" "$stateful" "$samples"/{lstm_unrolled_int8,dense_lstm_int8}.tflite; do
  expect 0 'The untouched file gives the same outputs' check "$model" --filter graph --json report.json \
    --target litert-ref litert tflite:x86_64.so tflite-micro
  holds report.json 'all({o["finding"] for o in r["graph"]["operators"]} <= {"right", "moved"} for r in j["results"])'
  holds report.json 'j["results"][0]["graph"]["lines"][1].startswith("Every value equals")'
done

# A stream with its state carried, by names and by positions, and a delegate that takes a part.
stream=(check "$gru" --model-input "$frames" --target litert-xnnpack)
expect 0 'right on these 50 frames' "${stream[@]}" --carry output_1=h --json named.json
grep -qF "LiteRT's own kernels ran #0.4 UNPACK." log || fail 'no word on who ran what'
grep -qE 'parts from .* by one step. That is legal: .*xnnpack' log || fail 'no word on the rounding'
holds named.json '[(d["layer"], d["steps"]) for d in j["results"][-1]["graph"]["drift"]][0] == ("GRU layer 1", 50)'
expect 0 '' "${stream[@]}" --carry 0=1 --json numbered.json
cmp named.json numbered.json || fail 'positions are not the same as names'
expect 0 'these 50 frames' check --target litert-xnnpack --case "$(query named.json 'j["cases"][-1]["case"]')"
expect 0 'OK: 1 passed' check --target avx2 --case "$(query named.json 'j["cases"][0]["case"]')"

# What reaches the recurrent product is the output of the frame before.
expect 0 '' export "$gru" --model-input "$frames" --carry output_1=h --out carried
"$python" "$root/conformance/folder/run_export.py" carried BUILTIN_WITHOUT_DEFAULT_DELEGATES
numpy 'h = np.load("carried/000015-graph/output0.npy")
assert len(np.unique(h)) > 50 and (np.load("carried/000001-fc/call49_tensor0.npy") == h[48]).all()' ||
  fail 'the state is not carried'
expect 0 'as in LiteRT on x86-64' check "$gru" --model-input "$frames" --carry output_1=h --target files:carried --profile litert-x86

# Keras orders the inputs c, x, h. An input without the axis serves for all frames.
step=(check "$data/keras_lstm_step_float.tflite" --target avx2 --model-input)
numpy "x, h = np.load('$frames'), np.ones((1, 8)); np.savez('all', x=x, h=h, c=h); np.savez('x', x=x)
np.savez('uneven', x=x, h=h, c=np.ones((3, 1, 8))); np.save('none', x[:0])"
expect 0 'these 50 frames' "${step[@]}" all.npz
expect 0 'these 50 frames' "${step[@]}" x.npz --carry output_1=h output_2=c
expect 2 'an array for each input' "${step[@]}" x.npz --carry output_1=h
expect 2 'gets 3 frames, but' "${step[@]}" uneven.npz
expect 2 'gets 0 frames' "${step[@]}" none.npy --carry output_1=h output_2=c
expect 2 'cannot be carried' "${step[@]}" all.npz --carry output_0=h
expect 2 "--carry names 'y', but its outputs are" "${step[@]}" all.npz --carry y=h
expect 2 'two outputs are carried' "${step[@]}" all.npz --carry output_1=h output_2=h
expect 2 'takes OUTPUT=INPUT' "${step[@]}" all.npz --carry h
expect 2 'is a whole model' explain --target litert --case "$loop#graph:0"

# A port gets each pass of a loop, and only the last has an argument this large.
numpy 'x = np.zeros((1, 4, 5)); x[0, 3] = 400; np.save("late", x)'
expect 1 "the candidate's TANH in GRU layer 1, step 3" check "$loop" --model-input late.npy --target fault:tanh-ratio-overflows
expect 0 '49 % of the cell values of LSTM layer 1' check "$data/lstm_int8_cell_saturates.tflite" \
  --model-input "$data/lstm_int8_cell_saturates_x.npy" --target avx2

expect 1 'stores a constant behind the flatbuffer' check "$data/add_constant_outside.tflite" --target tflite-micro --out outside
expect 1 'FAILED' check outside --target tflite-micro
expect 0 'OK' check outside --target litert
expect 0 'as a whole on litert: it cannot run the model' check "$data/keras_lstm_dynbatch_flex.tflite" --target litert

# This delegate has only ADD, which is too little of a layer.
cp "$here/test_delegate.so" delegate.so
for host in tflite:x86_64.so litert; do
  delegated=(check --target "$host" --delegate delegate.so --filter graph)
  expect 0 "LiteRT's own kernels ran #0.1 SUM" "${delegated[@]}" "$data/add_output_and_read.tflite"
  expect 1 'the first wrong operator is #0.1 ADD' "${delegated[@]}" sparse.tflite --delegate-option fault=tail
  expect 2 "it leaves LSTM layer 1 to LiteRT's own kernels" "${delegated[@]}" "$data/keras_lstm_step_float.tflite"
done

# A device's files: a last bit is a right fusion, and more is wrong. No outputs prove nothing.
expect 0 '' export "$stateful" --filter graph --out export
expect 2 'it has no outputs to judge' check export --target files:export
"$python" "$root/conformance/folder/run_export.py" export
numpy 'y = np.load("export/000001-graph/output0.npy"); np.save("y", y)'
nudge() { numpy "y = np.load('y.npy'); y[$1, 0, 1] += $2; np.save('export/000001-graph/output0.npy', y)"; }
nudge 0 1e-7
expect 0 "as a right fusion's may" check export --target files:export
nudge 0 1e-3
expect 1 'frame 0, the result of #0.10 FULLY_CONNECTED, element 1' check export --target files:export
nudge 7 1e-3
expect 2 'too wide to say much' check export --target files:export

expect 0 '' check movements.tflite --target litert-ref litert --filter graph --json report.json
holds report.json 'all(sum(o["finding"] != "moved" for o in r["graph"]["operators"]) == 1 for r in j["results"])'
numpy 'np.save("once", np.float32([11])); np.save("twice", np.float32([[11], [3]])); np.save("seven", np.ones(7))'
expect 0 'run 4 times' check until_small.tflite --model-input once.npy --target litert
expect 0 'on a generated input' check until_small.tflite --target litert
expect 2 'frame 1 takes other loops or branches' check until_small.tflite --model-input twice.npy --target avx2
expect 0 'remain unchecked: 1 DENSIFY' check sparse.tflite --model-input seven.npy --target litert avx2
