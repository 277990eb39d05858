#!/bin/bash
# --model-input checks each operator on what reaches it in real LiteRT, and names the first wrong one.
source tools/e2e/harness.sh
readonly x=$samples/dense_lstm_x.npy loop=$here/testdata/keras3_lstm_loop.tflite
readonly fault=fault:column-remainder-15 # only the second LSTM has such a width
use_litert_python

# Usage: save FILE EXPRESSION, in which `x` is the sample input
save() { "$python" -c "import numpy as np; x = np.load('$x'); np.save('$1', $2)"; }

for kind in float int8; do
  model=$samples/dense_lstm_$kind.tflite
  expect 0 '' check "$model" --model-input "$x" --target avx2 --json right.json
  same 'the last line' "$(tail -n 1 log)" \
    'On avx2, all 3 checked operators are right on this input. The model has no other arithmetic.'
  holds right.json 'j["targets"][0]["first_wrong"] is None'

  expect 1 '' check "$model" --model-input "$x" --target $fault avx2 --json r.json --junit r.xml --markdown r.md --html r.html
  for file in <(tail -n 1 log) r.json r.xml r.md r.html; do
    grep -qF 'the first wrong operator is #0.2 UNIDIRECTIONAL_SEQUENCE_LSTM (number 2 of 2)' "$file" ||
      fail "$file blames no operator, or another"
  done
  expect_statuses 1 'fail pass' '' $fault --target avx2 --case "$(query r.json 'j["targets"][0]["first_wrong"]')"

  # What is captured is what the last operator really got: its right output is the model's own.
  expect 0 '' export "$model" --model-input "$x" --out $kind
  "$python" - "$model" "$x" $kind/000003-lstm/call0_expected.npy <<'PYTHON' || fail "$kind: another input was captured"
import sys, numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType
model = Interpreter(sys.argv[1], experimental_op_resolver_type=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES)
model.allocate_tensors()
(taken,), (given,), x = model.get_input_details(), model.get_output_details(), np.load(sys.argv[2])
scale, zero_point = taken["quantization"]
model.set_tensor(taken["index"], (np.round(x / scale) + zero_point if scale else x).astype(taken["dtype"]))
model.invoke()
np.testing.assert_allclose(np.load(sys.argv[3]), model.get_tensor(given["index"]), atol=1e-5)
PYTHON
done
grep -q 'was quantized for the input' log || fail 'no word on the quantization'

for shard in 1 2; do "$lockstep" check "$model" --model-input "$x" --target $fault --shard $shard/2 --json $shard.json >log || true; done
expect 1 'the first wrong operator is #0.2' merge 1.json 2.json

# As users have it: another type, byte order or layout, or no axis for the batch.
expect 0 '' export "$samples/dense_lstm_float.tflite" --model-input "$x" --out clean
for form in 'x.astype("f4")' 'x.astype(">f8")' 'np.asfortranarray(x)' 'x[0]'; do
  save form.npy "$form"
  rm -rf form
  expect 0 '' export "$samples/dense_lstm_float.tflite" --model-input form.npy --out form
  cmp {clean,form}/000002-lstm/call0_tensor0.npy || fail "$form is another input"
done

"$python" -c "import numpy as np; np.savez('one', x=np.load('$x'))"
expect 0 '' export "$samples/dense_lstm_float.tflite" --model-input one.npz --out archived
cmp {clean,archived}/000002-lstm/call0_tensor0.npy || fail 'one.npz is another input'

# In a loop, and with two inputs.
save steps.npy 'x[:, :, :3]'
expect 0 'run 6 times' check "$loop" --model-input steps.npy --target avx2
save first.npy 'x[0, :5, None, :3]'
save second.npy 'x.ravel()[:40].reshape(5, 1, 4, 2)'
two=(check "$here/testdata/bidirectional_lstm.tflite" --model-input first.npy second.npy)
expect 1 'the first wrong operator is #0.1 BIDIRECTIONAL_SEQUENCE_LSTM' "${two[@]}" --target fault:backward-runs-forward
"$python" -c "import numpy as np; np.savez_compressed('both', np.load('first.npy'), np.load('second.npy'))"
expect 1 'the first wrong operator is #0.1' "${two[@]:0:3}" both.npz --target fault:backward-runs-forward
expect 2 'not judged: #0.1' "${two[@]}" --target eigen

# The same input under another path shares the baseline's cases.
expect 0 '' check "$model" --model-input "$x" --target avx2 --json base.json
expect 0 'OK' check "$model" --model-input "$samples/../samples/./${x##*/}" --target avx2 --baseline base.json
expect 2 'For one operator, give --case' export "$model#0.2" --model-input "$x" --out one

# Converters have written an empty vector for no data, and shapes and types that are stale.
"$python" - "$samples/dense_lstm_float.tflite" <<'PYTHON'
import sys, numpy as np
from ai_edge_litert.tools import flatbuffer_utils
model = flatbuffer_utils.read_model(sys.argv[1])
graph = model.subgraphs[0]
model.buffers[0].data = np.zeros(0, np.uint8)
x = graph.tensors[graph.operators[1].inputs[0]]
x.buffer, x.shape, x.shapeSignature = 0, [], None
flatbuffer_utils.write_model(model, "stale.tflite")
PYTHON
expect 0 'all 3 checked operators are right' check stale.tflite --model-input "$x" --target avx2

int8=(check "$samples/dense_lstm_int8.tflite" --target avx2 --model-input)
save codes.npy '(x * 30).astype("i4")'
save nan.npy 'x * np.nan'
head -c 200 "$x" >cut.npy
expect 2 'could be codes or real values' "${int8[@]}" codes.npy
expect 2 'nan.npy holds NaN' "${int8[@]}" nan.npy
expect 2 'cut.npy: the file is truncated' "${int8[@]}" cut.npy
expect 2 'absent.npy: No such file' "${int8[@]}" absent.npy
expect 2 'steps.npy is float64[1,6,3], which does not fit the input' "${int8[@]}" steps.npy
expect 2 'an array for each input' "${int8[@]}" "$x" "$x"
expect 2 'goes with none of' "${int8[@]}" "$x" --input "$x"
expect 0 '' export 'lstm 16x8 t=2 i=3 c=4' --out micro
expect 2 'model.tflite: LiteRT cannot run the model' check micro/model.tflite --model-input micro/call0_tensor0.npy --target avx2
