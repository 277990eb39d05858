#!/bin/bash
# Models and ports on which a verdict once misled. They lie beside $LOCKSTEP_MODELS, outside this repository.
source tools/e2e/harness.sh
field=${LOCKSTEP_MODELS-}/../field
[[ -d $field ]] || fail "there is no folder field beside LOCKSTEP_MODELS"

# Each lowered layer is found, and none in a model that has none. All of its arithmetic is judged.
for model in "$field"/lowered/*.tflite "$field"/public/{docker_lstm_while,nnse_lstm_8x8}.tflite; do
  expect 2 'one that is lowered' check "$model" --target avx2 --filter 'add; mul; tanh; lstm'
done
expect 0 'OK: ' check "$field"/lowered/*.tflite --target avx2 neon litert --json lowered.json
holds lowered.json 'j["unchecked"] == []'
expect 1 'shrunk: logistic int8 a=1 ' check "$field/public/nnse_lstm_8x8.tflite" --target tflite-micro --waivers none
expect 1 'FAILED' check "$field/public/nnse_lstm_8x8.tflite" --target tflite-micro --json report.json
holds report.json '{c.get("mode") for c in j["cases"] for r in j["results"] if (r["case"], r["status"]) == (c["case"], "fail")}
  == {"logistic int8", "tanh int8", None}'
for model in "$LOCKSTEP_MODELS"/*/*{mobilenet,resnet,preprocessor}*.tflite; do
  expect 0 '' inspect "$model" --json found.json
  holds found.json 'not any(kind["recurrent"] for kind in j["unchecked"])'
done
expect 2 'edgetpu-custom-op' check "$field/public/coral_lstm_edgetpu.tflite" --target avx2
grep -q 'ERROR: nothing to check' log || fail 'the Edge TPU model proves something'
expect 0 'lstm-step float   3/3' check "$field/public/litert_lstm_single_step.tflite" --target avx2
expect 0 'bilstm float   3/3' check "$field/models/bidirectional_lstm.tflite" --target avx2
expect 0 'OK: ' check "$field/models/c_array.h" --target avx2
expect 0 'OK: ' check "$field/models/lstm_norm_projection.tflite" --target avx2
expect 1 'FAILED' check "$field/models/lstm_norm_projection.tflite" --target fault:tanh-12-bits
# On this input a constant output would pass too. The gate has cases that prove more.
expect 2 'avx2, profile litert: 1 inconclusive' check "$field/models/lstm_int8_large_product.tflite" \
  --target avx2 --input "$field/models/lstm_int8_large_product_x.npy" --filter w-product/huge
expect 0 'OK: ' check --target avx2 --filter 'lstm int8 w-product/huge'

for model in models/lstm_int8_{fine_cell,no_intermediates} public/stm32_lstm_1_int8; do
  expect 0 'LiteRT cannot run an int8 LSTM with' check "$field/$model.tflite" --target tflite-micro
  expect 2 'tflite-micro can run it' check "$field/$model.tflite" --target avx2
done
expect 0 "zero point" check "$field/models/lstm_int8_hidden_zero_point.tflite" --target avx2

for port in misbehaving clobbers_register fragile_tanh half_add two_faults_add odd; do
  cc -O2 -shared -fPIC -iquote "$root" -iquote "$root/models" "$field/ports/$port.c" -o $port.so -lm
done
BUG=shared-static expect 1 'another operator' check --target port:misbehaving.so --fail-fast
BUG=none SCOPE='add int8; rnn float' expect 0 'OK: ' check --target port:misbehaving.so --shard 1/8
expect 1 'did not restore r15, the flush-to-zero mode' check --target port:clobbers_register.so --fail-fast
expect 1 "an activation's argument is" check --target port:fragile_tanh.so --fail-fast
expect 0 'OK: ' check --target port:half_add.so --profile float16
expect 1 'FAILED' check --target port:two_faults_add.so --json report.json
holds report.json 'sorted(g["shrunk"]["message"].endswith("nan") for g in j["groups"]) == [False, True]'

# CMSIS-NN, with Helium as its page has it, and in plain C.
cmsis=$field/public/cmsis-nn
(cd "$root" && CMSIS=$cmsis TEST_TMPDIR=$(mktemp -dp "$TEST_TMPDIR") tools/e2e/page_test.py docs/cmsis-nn.md)
cc -O2 -shared -fPIC -I "$root/models" -I "$cmsis/Include" "$root/examples/cmsis-nn/port.c" "$cmsis"/Source/*.c -o cmsis.so -lm
expect 0 'OK: ' check --target port:cmsis.so --waivers "$root/examples/cmsis-nn/waivers.toml"
expect 1 'behaves like update-added-unsaturated' check --target port:cmsis.so \
  --case 'lstm 16x8 b=1 t=96 i=3 c=17 cell_clip=10 cell_scale=-15 values=count scales=near-pot host=arena seed=452'
expect 1 'recurrent-product-saturation' check "$LOCKSTEP_MODELS"/*/tflm_dtln_noise_suppression.tflite --target port:cmsis.so --filter lstm

# Scalable vectors.
sve() { aarch64-linux-gnu-gcc -O2 -march=armv8.2-a+sve -shared -fPIC -I "$root/models" "$field/ports/sve.c" -o sve.so -lm "$@"; }
sve -DBUG=0
expect 0 'OK: ' check --target port:sve.so --shard 1/4
sve -DBUG=1
expect 1 'with vectors of 2048 bits' check --target port:sve.so --fail-fast
sve -DBUG=0 -DOVERREAD
expect 1 'past the end' check --target port:sve.so --fail-fast

cc -shared -fPIC "$field/ports/idle_delegate.c" -o idle.so
fetch_tflite_library x86_64
for host in litert tflite:x86_64.so; do
  expect 2 'nothing was checked' check --target $host --delegate idle.so --shard 1/50
done

# Green that was not earned.
expect 1 'FAILED' check "$field/models/lstm_int8_minus128.tflite" --target fault:hidden-narrowed-first
BUG=none expect 2 'give --filter add' check "$field/lowered/keras_lstm_unroll_int8.tflite" --target port:odd.so
expect 1 "version '9'" check "$field/models/lstm_version_9.tflite" --target litert
expect 0 'read through DEQUANTIZE: W' inspect "$field/models/rnn_int4_weights.tflite"
expect 0 'OK: ' check "$field/models/rnn_int4_weights.tflite" --target avx2 litert
BUG=none expect 2 'outside its scope' check "$samples/lstm_int8.tflite" --target port:odd.so
BUG=none expect 0 'OK: 3 passed' check "$samples/lstm_int8.tflite" --target port:odd.so --filter add
BUG=declines expect 2 "Its scope seems to be 'add int8 elements=1'" check --target port:odd.so --filter add
BUG=nan-leak expect 1 'NOT CERTIFIED' certify --target port:odd.so --scope 'rnn float' --out leaky

# Bugs that a fixed suite missed.
# Usage: port NAME FLAG...
port() { cc -O2 -g -shared -fPIC -iquote "$root" -iquote "$root/models" "$field/ports/$1.c" -o "$1.so" -lm "${@:2}"; }
port fast_path
expect 1 'c=128' check --target port:fast_path.so --fail-fast
port fast_path '-DTAKEN=(s->cells==96 && s->batch==3)'
expect 1 'c=96' check --target port:fast_path.so --fail-fast
port one_pointer_unchecked
FORGOT=y expect 1 'NOT CERTIFIED' certify --target port:one_pointer_unchecked.so --out unchecked
expect 0 'OK: ' check --target port:one_pointer_unchecked.so
port unset_field
expect 1 FAILED check --target port:unset_field.so --fail-fast
for bug in mode-in-prepare mode-at-load; do BUG=$bug expect 1 'mode' check --target port:odd.so --fail-fast; done
port odd -fsanitize=undefined
BUG=overflow expect 1 'runtime error' check --target port:odd.so --case 'add int8 a=17'
BUG=none expect 0 'OK: ' check --target port:odd.so --shard 1/8
port odd -fsanitize=address
BUG=stack-overread expect 1 stack-buffer-overflow check --target port:odd.so --case 'add int8 a=33'
expect 1 'a wrong shape' check --target litert-xnnpack --filter 'add int8 const_rank>fed_rank' --waivers none --no-follow

# Red that was not deserved. This delegate has 64 KiB for a tensor, and a buffer for each operand.
cc -O2 -shared -fPIC "$field/ports/zero_copy_delegate.c" -o zero_copy.so -lm
expect 0 'OK: ' check --target tflite:x86_64.so --delegate zero_copy.so --filter 'add float32 !same bytes<65536' --shard 1/5

# Whole models.
expect 0 'OK: ' check "$field"/lowered/*.tflite --target litert-ref litert --filter graph --json whole.json
holds whole.json '[r["case"].split("/")[-1] for r in j["results"] if r["status"] != "pass"] == ["keras_lstm_dynbatch_flex.tflite#graph:0"] * 2'
public() { expect "$1" "$2" check "$field/public/$3.tflite" --model-input "$field/public/$3".in*.npy --target "$4"; }
public 1 "#0.9 LOGISTIC (number 1 of 4)" nnse_lstm_8x8 tflite-micro
grep -qF "the input gate's LOGISTIC in LSTM layer 1; before it, 5 are right. Also wrong: #0.13 TANH" log || fail 'the TANH'
public 0 'by one step. That is legal' arm_kws_lstm_int8_unrolled litert-xnnpack
expect 0 'its top class changes in' check "$field/public/arm_kws_lstm_int8_unrolled.tflite" --target litert-xnnpack
public 0 "'Identity_1' moves by up to 0.024" dtln_hybrid_step litert-xnnpack
grep -q "at #0.3 FULLY_CONNECTED .* asymmetrically, against the file's option" log || fail 'the hybrid arithmetic'
expect 1 'behaves like logistic-coarse-zero' check "$field/models/logistic_int8_coarse.tflite" --target tflite-micro \
  --model-input "$field/models/logistic_int8_coarse_x.npy" --json coarse.json
holds coarse.json 'len(j["groups"]) == 1'

# Behind a SOFTMAX and 49 steps, where no bound says anything.
use_litert_python
LOCKSTEP_PYTHON=$python FAULT=reuse-live-buffer expect 1 '3 operators (ADD, TANH, MUL)' \
  check "$field/public/arm_kws_lstm_int8_unrolled.tflite" --target "python:$here/graph_faults/adapter.py" --filter graph
