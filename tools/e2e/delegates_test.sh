#!/bin/bash
# External delegates, in the C API and in Python. A fallback is never a pass.
source tools/e2e/harness.sh
fetch_tflite_library x86_64
cp "$here/test_delegate.so" delegate.so
readonly scope='add float32 act!=tanh act!=sign_bit; rnn-step float act!=sign_bit'
readonly add='add float32 a=7' rnn='rnn-step float b=2 i=3 c=4 calls=warm,run,reset'

# Usage: with OPTION EXIT_CODE STATUSES TEXT ARGUMENT...
with() { expect_statuses "$2" "$3" "$4" "$host" --delegate delegate.so --delegate-option "$1" "${@:5}"; }

for host in tflite:x86_64.so litert; do
  rm -rf certificate
  expect 0 '2 of 2 modes in scope are certified (2 complete' certify --target $host --out certificate \
    --delegate delegate.so --delegate-scope "$scope"
  expect 0 "delegate_sha256: $(sha256sum <delegate.so | cut -d' ' -f1)" verify certificate
  expect 0 'host-prepares-first' check --target $host --delegate delegate.so --delegate-option shapes=fixed --shard 1/16

  with fault=none 0 'pass pass unsupported' 'the delegate did not take' --case "$add" "$rnn" 'lstm float'
  with fault=none 1 'pass fail' 'inside its own scope' --case "$add" 'lstm float' --delegate-scope 'add; lstm'
  with fault=state 1 'pass fail' 'state h' --case "$add" "$rnn"
  with fault=input 1 fail 'changed' --case "$add"
  with fault=tail 1 'fail pass' 'shrunk: add float32 a=' --case "$add" "$rnn"
  replay=$(sed -n 's/^ *replay: //p' log)
  bash -c "$replay" >log && fail "this passes: $replay"
  grep -qF 'give a wrong value' log || fail "this does not replay the failure: $replay"

  with memory=own 0 'pass pass pass' '' --case "$add"{,' const=b'} 'add float32 a=?x8 b=8 calls=run,resize,again'
  with memory=own 1 fail 'give a wrong value' --delegate-option fault=tail --case "$add"
  with memory=own 1 fail 'changed' --delegate-option fault=input --case "$add"

  with takes=nothing 2 'unsupported unsupported' 'the delegate took none' --case "$add" "$rnn"
  expect 1 '0 of 1 modes' certify --target $host --out idle-${host%%:*} --scope 'add float32' \
    --delegate delegate.so --delegate-option takes=nothing
  # It takes the first call, and after the resize leaves the operator to the library.
  with takes=small 0 'pass unsupported' '' --delegate-option shapes=fixed --case 'add float32 a=?x8 b=8'{,' calls=run,resize'}

  with colour=red 2 '' 'no such option' --case "$add"
  with colour 2 '' 'takes KEY=VALUE' --case "$add"
  with fault=none 2 '' 'unknown word' --delegate-scope 'add flaot32'
  refuses() { expect_statuses 2 '' "$2" $host --delegate "$1" --case "$add"; }
  refuses missing.so 'No such file'
  refuses "$here/harness.sh" 'is not a shared library'
  refuses "$here/faulty_worker_aarch64" 'is built for a'
  refuses /lib/x86_64-linux-gnu/libm.so.6 'undefined symbol: tflite_plugin_create_delegate'
done

host=tflite:x86_64.so
with fault=overrun 1 fail 'wrote to byte 1 past the end of y' --case "$add"
with memory=own 0 pass 'guard y' --case "$add"
with fault=input 1 fail "changed a constant" --case "$add const=b"

# Most builds apply XNNPACK after the user's delegates. What that takes is not theirs.
cat >default.c <<'C'
#include <dlfcn.h>
void* TfLiteXNNPackDelegateCreate(void*);
void TfLiteInterpreterOptionsAddDelegate(void*, void*);
void* TfLiteInterpreterCreate(void* model, void* options) {
  TfLiteInterpreterOptionsAddDelegate(options, TfLiteXNNPackDelegateCreate(0));
  return ((void* (*)(void*, void*))dlsym(RTLD_NEXT, __func__))(model, options);
}
C
cc -shared -fPIC -D_GNU_SOURCE default.c "$PWD/x86_64.so" -o default.so
host=tflite:default.so
expect 0 'profile xnnpack' check --target $host --waivers litert --filter add --shard 1/4
grep -qF 'TfLiteXNNPackDelegate (' log || fail "XNNPACK's cases are not labelled"
with takes=nothing 2 unsupported '' --case "$add"
with fault=none 0 pass 'code paths: test delegate' --case "$add"

expect_statuses 2 '' '--delegate is for' avx2 --delegate delegate.so
expect_statuses 2 '' '--delegate is empty' $host --delegate ''
expect 0 'OK: ' check --target $host --delegate delegate.so --case "$add" --json base.json
expect 2 'only one of the two has a --delegate' check --target $host --case "$add" --baseline base.json
expect_statuses 0 pass 'guard memory' litert --delegate delegate.so --case "$add"
expect_statuses 2 '' 'need --delegate' $host --delegate-option fault=none

# XNNPACK takes no LSTM, in whatever form it comes.
xnnpack=(check --target litert-xnnpack --filter 'lstm float c=1 t=1 act=tanh')
expect 2 'nothing was checked' "${xnnpack[@]}" --suite gate@2
expect 2 'nothing was checked' "${xnnpack[@]}" --suite gate@1
expect 2 'litert-xnnpack was not judged on the recurrent layer' check "$samples/dense_lstm_int8.tflite" \
  --target litert-xnnpack --model-input "$samples/dense_lstm_x.npy"
! grep -q 'are right' log || fail 'LiteRT ran the layers, and XNNPACK got the credit'
