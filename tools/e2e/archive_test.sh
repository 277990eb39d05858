#!/bin/bash
# Uses the archive as someone with nothing else would.
source tools/e2e/harness.sh

elsewhere="$TEST_TMPDIR/a folder with spaces"
mkdir "$elsewhere"
tar --extract --file "$root/tools/archive/lockstep.tar.gz" -C "$elsewhere"
cd "$elsewhere"
bare=(env -i PATH=/usr/bin:/bin lockstep/lockstep)

[[ -z $(find . -type l) ]] || fail "a link leads out of the archive"
from_system=$(ldd lockstep/lockstep lockstep/share/workers/{avx2,eigen,reference,library_worker} |
  grep '=>' | grep -vE 'lib(c|m|gcc_s)\.so' || true)
[[ -z $from_system ]] || fail "it needs more than the C runtime: $from_system"

"${bare[@]}" --version | grep '^lockstep [0-9]'
"${bare[@]}" check lockstep/samples/lstm_int8.tflite

# Short enums, as bare-metal compilers have them, must not move a field.
clang-19 -O2 -fshort-enums -shared -fPIC -I lockstep/share/include lockstep/samples/port.c -o port.so -lm
mkdir bin
ln -s "$PWD/lockstep/lockstep" bin/lockstep
bin/lockstep check --target port:port.so lockstep/samples/{rnn_float,add_broadcast_int8}.tflite
