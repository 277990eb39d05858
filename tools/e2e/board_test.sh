#!/bin/bash
# Usage: board_test.sh BOARD  The example port passes on it, and each misdeed is named.
source tools/e2e/harness.sh
readonly board=$1

expect 0 'firmware:port.elf' firmware "$root/examples/port/port.c" --board "$board" --out port.elf
expect 0 'instructions' check --target firmware:port.elf --json report.json
holds report.json 'sum(r["status"] == "pass" for r in j["results"]) > 2500'
expect 0 'Wrote' firmware "$root/examples/port/port.c" --board "${board^^}" --compiler clang --out clang.elf
expect 0 'OK: ' check --target firmware:clang.elf --shard 1/20
# A layer that does not fit is not green. A firmware of ours may be built over.
expect 0 'Wrote' firmware "$root/examples/port/port.c" --board "$board" --arena 2 --out clang.elf
expect 2 '(rnn float): too large for the arena' check "$samples/rnn_float.tflite" --target firmware:clang.elf

expect 0 '' firmware "$here/misbehaving_firmware.c" --board "$board" --out bad.elf
expect_statuses 1 'crash fail crash crash timeout crash crash crash pass unsupported pass crash' '' firmware:bad.elf \
  --timeout 2 --case 'add int32 a='{3..13} 'add int32 a=4 memory=start'
while read -r message; do
  grep -qE -- "$message" report.json || fail "no failure says: $message"
done <<'MESSAGES'
at byte 1 past the end of y \(12 bytes\), in invoke, at pc 0x[0-9a-f]+ \(invoke, misbehaving_firmware.c:[0-9]+\)..adding 3
wrote to byte 1 before the start of y
at byte 4 before the start of y
at byte 1 past the end of b
a stack overflow, in invoke
no answer within 2 s
the device was reset
a call of abort
at address 0xf0000000
too large for the arena
MESSAGES
# The frame of 3000 bytes, and 40 of scratch memory.
holds report.json '2500 < j["results"][8]["cost"]["stack"] - j["results"][10]["cost"]["stack"] < 3100'
holds report.json 'j["results"][8]["cost"]["stack"] > 3000 and j["results"][8]["cost"]["scratch"] == 40'
expect 0 '' firmware "$here/misbehaving_firmware.c" --board "$board" --stack 2 --out small.elf
expect_statuses 1 crash 'a stack overflow' firmware:small.elf --case 'add int32 a=11'

# An exported suite has the same guards, on the side that each case's memory= names.
# Usage: exported RECIPE EXIT_CODE TEXT
exported() {
  local code=0 command
  rm -rf suite
  expect 0 Wrote export "$1" --format c --out suite
  expect 0 Wrote firmware suite/*.c "$here/misbehaving_firmware.c" --board "$board" --out suite.elf
  command=$(tail -n 1 log)
  bash -c "$command" >log 2>&1 </dev/null || code=$?
  same "the exit code of the suite of $1" $code "$2"
  grep -qaF "$3" log || fail "the suite of $1 did not say: $3"
}
exported 'add int32 a=5' 1 'FAIL add int32 a=5 b=5 seed=0: '
exported 'add int32 a=5 memory=start' 0 'OK: 1 passed'
exported 'add int32 a=4 memory=start' 1 'memory=start seed=0: '

# Ten times the elements take ten times the instructions, and each at least a dozen.
expect_statuses 0 'pass pass' '' firmware:port.elf --case 'add int8 a='{300,3000}
holds report.json '(lambda a, b: a > 3600 and 9.8 < b / a < 10.2)(*(r["cost"]["instructions"] for r in j["results"]))'
expect 0 '' merge report.json --json merged.json
same "the merged costs" "$(query merged.json 'j["results"]')" "$(query report.json 'j["results"]')"

# A user's flags replace the board's.
case $board in
  mps2-an386) flags=(-mfloat-abi=soft -mcpu=cortex-m3 -mcpu=cortex-m0) ;;
  mps3-an547) flags=(-mfloat-abi=softfp -mfloat-abi=soft -mcpu=cortex-m55+nofp) ;;
  riscv32-virt) flags=('-march=rv32imafc -mabi=ilp32f' '-march=rv32imafdc -mabi=ilp32d') ;;
esac
for flag in "${flags[@]}"; do
  expect 0 Wrote firmware "$root/examples/port/port.c" --board "$board" --cflags "$flag" --out flags.elf
  expect 0 'OK: ' check --target firmware:flags.elf --case 'rnn float t=2 i=3 c=4' 'add int8 a=9'
done
# Firmware that cannot boot is not a wrong kernel.
echo '__attribute__((constructor)) static void early(void) { __builtin_trap(); }' >early.c
expect 0 Wrote firmware "$root/examples/port/port.c" early.c --board "$board" --out early.elf
expect 2 'early' check --target firmware:early.elf --case 'add int8 a=9'

[[ $board == riscv32-virt ]] || exit 0
for variant in RIGHT:0:'OK: ' KEEPS_TAIL:1:'vectors of 128 bits' LONG_IS_WRONG:1:'vectors of 1024 bits'; do
  IFS=: read -r macro code text <<<"$variant"
  expect 0 Wrote firmware "$here/scalable_port.c" --board "$board" --cflags "-D$macro" --out vectors.elf
  expect "$code" "$text" check --target firmware:vectors.elf --filter 'add float32'
done
