#!/bin/bash
# Whole models on the runtimes that take long to install: TensorFlow for Flex operators, and the GPU.
source tools/e2e/harness.sh
use_litert_python

"$python" -c 'import numpy as np; np.save("x", np.linspace(-2, 2, 60).reshape(3, 4, 5))'
flex=(check "$here/testdata/keras_lstm_dynbatch_flex.tflite" --model-input x.npy)
expect 0 'On litert, avx2, all 16 checked operators are right on this input' "${flex[@]}" --target litert avx2
grep -q 'run 4 times' log || fail 'not every pass was judged'
expect 1 'in LSTM layer 1, step' "${flex[@]}" --target fault:tanh-small-is-identity

expect 1 '2 operators (ADD, SUM)' check "$here/testdata/add_output_and_read.tflite" --target litert-gpu --out found
expect 1 'wrong only in its graph' check found --target litert-gpu
expect 0 'it computes with float16 values' check "$here/testdata/keras_lstm_step_float.tflite" --target litert-gpu
