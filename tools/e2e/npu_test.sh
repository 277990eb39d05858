#!/bin/bash
# A vendor's compiler plugin and dispatch library in LiteRT. A fallback is never a pass.
source tools/e2e/harness.sh
readonly plugin=libLiteRtCompilerPlugin_Test.so dispatch=libLiteRtDispatch_Test.so
readonly add='add float32 a=2x3' sub='sub float32 a=4 const=a'

# Usage: build LIBRARY SOURCE [FLAG...]
build() { cc -O2 -Wall -Wextra -Werror -shared -fPIC "${@:2}" -o "$1" -lm; }

# Usage: copy FOLDER  Starts it as the good one.
copy() { cp -r good "$1"; }

mkdir good
build good/$plugin "$here/test_npu_plugin.c"
build good/$dispatch "$here/test_npu_dispatch.c"
expect_statuses 0 'pass pass pass pass' '' litert-npu:good \
  --case "$add" "$sub" 'fc float b=2 i=5 c=3' 'lstm float form=step b=2 i=5 c=8'
for library in $plugin $dispatch; do
  digest=$(sha256sum <"good/$library")
  grep -qF "${digest%% *}" report.json || fail "the report lacks the digest of $library"
done

copy bug
build bug/$plugin "$here/test_npu_plugin.c" -DBUG
expect_statuses 1 'pass fail' 'give a wrong value' litert-npu:bug --case "$add" "$sub"

expect_statuses 2 unsupported 'the NPU did not take' litert-npu:good --case 'add int8 a=2x3'
expect_statuses 0 'pass unsupported' 'Variable tensors' litert-npu:good --case "$add" 'lstm float'
expect_statuses 0 'pass unsupported' 'did not take' litert-npu:good \
  --case "$add" 'add float32 a=?x8 b=8 calls=run,resize'

# Usage: edited LIBRARY SOURCE SED_SCRIPT
edited() { sed "$3" "$here/$2" | build "$1" -I "$here" -x c -; }

# LiteRT reports this as it does an operator that the plugin leaves.
copy failing
edited failing/$plugin test_npu_plugin.c 's/litert->graphs.count/return UNSUPPORTED; &/'
expect_statuses 1 fail 'the compiler plugin failed' litert-npu:failing --case "$add"

# Usage: refuses FOLDER CAUSE
refuses() { expect_statuses 2 '' "$1 $2" "litert-npu:$1" --case "$add"; }

refuses missing 'is not a folder'
for library in $plugin $dispatch; do
  pattern=${library/Test/*}
  rm -rf bad && copy bad
  cp "bad/$library" "bad/${library/Test/Other}"
  refuses bad "has more than one $pattern"
  rm "bad/$library" "bad/${library/Test/Other}"
  refuses bad "has no $pattern"
  echo text >"bad/$library"
  refuses bad "has a $library that LiteRT"
  echo 'int unrelated;' | build "bad/$library" -x c -
  refuses bad "has a $library that LiteRT"
done

copy no-sdk
edited no-sdk/$plugin test_npu_plugin.c 's/litert = functions;/& return UNSUPPORTED;/'
refuses no-sdk "has a $plugin that does not start"
copy no-driver
edited no-driver/$dispatch test_npu_dispatch.c 's/device = &litert, OK/device = NULL, UNSUPPORTED/'
refuses no-driver "has a $dispatch that does not start"

expect 2 'for --target litert-npu:FOLDER' check --target tflite:good/$dispatch --case "$add"
expect 2 'for --target litert-npu:FOLDER' check --target litert --delegate good/$plugin --case "$add"

steps='graph form=step float state=tensors !torch !unknown !file'
expect 0 'with all the arithmetic' certify --target litert-npu:good --scope "$steps lstm|rnn" --out certificate
