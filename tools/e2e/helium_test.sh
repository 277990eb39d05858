#!/bin/bash
# The Helium example on the Cortex-M55, with every command, and as an exported suite.
source tools/e2e/harness.sh
readonly example=$root/examples/helium/port.c share=$root/tools/share
readonly scope='add int8 !broadcast; lstm int8 !peephole !projection !layer_norm'
build() { expect 0 'Wrote' firmware "${@:2}" --board mps3-an547 --out "$1"; }

build port.elf "$example" --arena 16 --cflags '-Wall -Wextra -Werror'
arm-none-eabi-objdump --disassemble --architecture=armv8.1-m.main port.elf >code
for instruction in vmlava.s8 vqrdmulh.s16 vqrdmulh.s32; do
  grep -qF $instruction code || fail "the example has no $instruction"
done
expect 0 '2 of 2 modes in scope are certified' certify --target firmware:port.elf --out certificate
expect 0 "sha256: $(sha256sum <port.elf | cut -d' ' -f1)" verify certificate
grep -q EMULATED log || fail "the certificate hides the emulator"
grep -qF 'footprint<=12288' log || fail "the certificate hides the arena"

# The tail's predicate lets one lane too few through, and the rounding shift lacks its correction.
sed 's/vctp8q(width - at)/vctp8q(width - at - (width - at == 15))/' "$example" >tail.c
sed 's/vqaddq_s32(v, vshrq_n_s32(v, 31))/v/' "$example" >ties.c
build tail.elf tail.c
build ties.elf ties.c
expect 1 'shrunk: lstm int8 b=1 t=1 i=15 c=1' check --target firmware:tail.elf --filter 'lstm i=15 c<15'
expect 1 'FAILED' fuzz --target firmware:ties.elf --filter 'add int8' --cases 600 --out findings
expect 0 'OK: ' check findings --target firmware:port.elf
expect 1 'i_wx' explain --target firmware:tail.elf --case 'lstm int8 i=15'

# Usage: run_suite PORT.c EXIT_CODE PATTERN
run_suite() {
  build suite.elf suite/*.c "$1"
  local code=0 command
  command=$(tail -n 1 log)
  bash -c "$command" >log 2>&1 </dev/null || code=$?
  same "the suite's exit code with $1" $code "$2"
  grep -qE "$3" log || fail "the suite did not say: $3"
}
expect 0 'situations' export --format c --filter "$scope" --out suite
run_suite "$example" 0 '^OK: [0-9]{3} passed, 0 failed, 0 declined, 0 too large'
read -r text data _ < <(arm-none-eabi-size suite.elf | tail -n 1)
((text + data <= 256 * 1024 && text + data > 224 * 1024)) || fail "the suite takes $((text + data)) bytes of flash"
for fault in tail.c ties.c; do
  run_suite $fault 1 '^FAIL lstm int8 .*: a result is wrong'
done

# The folder is whole, and judges floats too.
expect 0 'Wrote' export --format c --filter 'rnn float' --flash 64 --out floats
cc -std=c99 -pedantic -Wall -Werror -I floats floats/*.c "$root/examples/port/port.c" -o right -lm
./right >log || fail "a right port fails"
sed 's/tanhf(value)/tanhf(value) * 1.001f/' "$root/examples/port/port.c" >coarse.c
cc -I floats floats/*.c coarse.c -o coarse -lm
! ./coarse >log || fail "a coarse tanh passes"
expect 2 'no case that fits' export --format c --filter 'add int8' --profile int8-one-step --out loose

# The runner's own size, with its stack.
arm-none-eabi-gcc --specs=picolibc.specs -mcpu=cortex-m4 -O2 -fstack-usage -I "$share/include" -c "$share"/firmware/runner/*.c
read -r text data bss _ < <(arm-none-eabi-size --totals lockstep_*.o | tail -n 1)
stack=$(cat lockstep_*.su | awk '{ sum += $2 } END { print sum }') # as if all its functions were nested
((text + data <= 16384 && data + bss + stack <= 4608)) || fail "the runner takes $text, $data, $bss and $stack bytes"

echo 'int broken(' >broken.c
expect 2 'cannot compile broken.c' firmware broken.c --board mps3-an547 --out port.elf
expect 0 'OK: ' check --target firmware:port.elf --case 'add int8 a=3'
echo 'int unrelated;' >empty.c
expect 2 "undefined reference to \`lockstep_get_port'" firmware empty.c --board mps3-an547 --out no.elf
expect 2 'No such file' firmware missing.c --board mps3-an547 --out no.elf
expect 2 'is not one of mps2-an386' firmware empty.c --board nucleo --out no.elf
expect 2 'would overwrite' firmware empty.c --board mps3-an547 --out empty.c
expect 2 'is no runner' check --target firmware:suite.elf
mkdir 'my headers' && echo '#include "lockstep_port.h"' >'my headers/mine.h'
sed 's/"lockstep_port.h"/MINE/' "$example" >'my port.c'
build mine.elf 'my port.c' --cflags "-I 'my headers' -DMINE='<mine.h>'"
