#!/bin/bash
# Each bad port, library and launcher gets the right status, message and exit code.
source tools/e2e/harness.sh

port=port:$here/faulty_port.so
ulimit -S -c "$(ulimit -H -c)"

FAULT=none expect_statuses 0 pass "" "$port"
FAULT=prints expect_statuses 0 pass "" "$port"
FAULT=prints LOCKSTEP_SHOW_PRINTS=1 expect_statuses 0 pass "a line on stdout" "$port"
FAULT=declares-overread expect_statuses 0 pass "" "$port"
FAULT=wrong expect_statuses 1 fail "" "$port"
FAULT=fails expect_statuses 1 fail "invoke returned LOCKSTEP_ERROR" "$port"
FAULT=leaves-unwritten expect_statuses 1 fail "y was left unwritten at element 6" "$port"
FAULT=changes-input expect_statuses 1 fail "changed element 1 of its input a" "$port"
FAULT=reads-past expect_statuses 1 crash "SIGSEGV at byte 1 past the end of a (28 bytes)" "$port"
FAULT=writes-past expect_statuses 1 crash "SIGSEGV at byte 1 past the end of y (28 bytes)" "$port"
FAULT=writes-past expect_statuses 1 fail "wrote to byte 1 past the end of y" "$port" --case "$one_case memory=start"
FAULT=aborts expect_statuses 1 crash "killed by SIGABRT" "$port"
FAULT=aborts expect_statuses 1 crash 'last words \x1b[31m' "$port"
FAULT=exits expect_statuses 1 crash "exited with status 0" "$port"
FAULT=declines expect_statuses 2 unsupported "" "$port"
FAULT=declines-in-scope expect_statuses 1 fail "LOCKSTEP_UNSUPPORTED" "$port"

# A crash or a hang costs one case.
three=(--case "add int32 a=6 b=6" --case "$one_case" --case "add int32 a=8 b=8")
FAULT=aborts-on-7 expect_statuses 1 "pass crash pass" "" "$port" "${three[@]}"
FAULT=hangs-on-7 expect_statuses 1 "pass timeout pass" "no answer within 1 s" "$port" "${three[@]}" --timeout 1
! compgen -G '*core*' || fail "a crash left a core file"
# A limit that was given is part of the replay, even the one that a small case has anyway.
FAULT=wrong expect_statuses 1 fail "--timeout 60" "$port" --case "$one_case" --timeout 60
FAULT=wrong expect_statuses 1 fail "replay: " "$port"
! grep -qF -- --timeout log || fail "the replay has a limit that nobody gave"

FAULT=from-the-future expect_statuses 2 "" "the port has version 99" "$port"
FAULT=wrong-processor expect_statuses 2 "" "this processor cannot run the port" "$port"
FAULT=bad-scope expect_statuses 2 "" "int33" "$port"
expect_statuses 2 "" "No such file" port:missing.so
expect_statuses 2 "" "is not a shared library" "port:$here/harness.sh"
expect_statuses 2 "" "cannot dynamically load executable" "port:$here/faulty_worker_aarch64"
expect_statuses 2 "" "undefined symbol: lockstep_get_port" port:/lib/x86_64-linux-gnu/libm.so.6
expect_statuses 2 "" "needs a LIBRARY" port:
expect_statuses 2 "" "unknown target avx3; the targets are avx2, " avx3

emulated="exec:qemu-aarch64 '$here/faulty_worker_aarch64'"
FAULT=prints expect_statuses 0 pass "" "$emulated"
FAULT=reads-past expect_statuses 1 crash "past the end of a" "$emulated"
FAULT=aborts-on-7 expect_statuses 1 "pass crash pass" SIGABRT "$emulated" "${three[@]}"
! compgen -G '*core*' || fail "a crash under qemu left a core file"
echo 'sleep 0.5; ulimit -Hc >limit; exec "$@"' >late.sh
FAULT=none expect_statuses 0 pass "" "exec:bash late.sh qemu-aarch64 '$here/faulty_worker_aarch64'"
same "a worker's hard limit on core files" "$(<limit)" "$(ulimit -Hc)"

# Usage: checks_the_convention TARGET REGISTERS
checks_the_convention() {
  local both=(--case "$one_case" --case "$one_case host=twin")
  FAULT=none expect_statuses 0 "pass pass" "" "$1" "${both[@]}" --reentrant
  FAULT=clobbers expect_statuses 1 fail "prepare did not restore $2" "$1" --case "$one_case host=strict"
  FAULT=rounds-upward expect_statuses 1 "pass fail" "invoke did not restore the rounding mode" "$1" "${both[@]}"
  FAULT=rounds-upward-at-load expect_statuses 1 fail "loading the port did not restore the rounding mode" \
    "$1" --case "$one_case host=strict"
  FAULT=unset DEPTH=1000 expect_statuses 1 fail "other garbage on the stack" "$1" --case "$one_case host=strict"
  # The mode that an unchecked case leaves behind does not hide the next one's fault.
  FAULT=rounds-upward expect_statuses 1 "pass fail" "" "$1" --case "$one_case" --case "$one_case host=strict"
}
checks_the_convention "$port" r15
checks_the_convention "$emulated" "x28, d15"
checks_the_convention "exec:qemu-arm '$here/faulty_worker_armv7'" "r11, d15"
checks_the_convention "exec:qemu-riscv64 '$here/faulty_worker_riscv64'" "s11, fs11"
FAULT=sets-the-usual-mode-at-load expect_statuses 1 fail "loading the port" "$port" --case "$one_case host=strict"
for depth in 20000 300000; do
  FAULT=unset DEPTH=$depth expect 1 "shrunk: " check --target "$port" --filter 'add int32 !broadcast act=none'
  ! grep -q 'did not recur' log || fail "a failure depends on what earlier cases left on the stack"
done
FAULT=rounds-upward expect 1 "rounding mode" check --target "$port" --case "$one_case" --reentrant
FAULT=rounds-upward expect 1 "shrunk: " check --target "$port" --case "$one_case host=arena" --out saved
FAULT=rounds-upward expect 1 "rounding mode" check --target "$port" saved
expect 2 "--reentrant" check --target "$port" --suite gate@1 --reentrant

# The version is byte 28 of this greeting, which has no entries.
greeting() { printf '%s' "\\54\\0\\0\\0\\24\\0\\0\\0LKST\\12\\0\\20\\0\\4\\0\\10\\0\\14\\0\\0\\0\\14\\0\\0\\0\\$1\\0\\0\\0\\10\\0\\0\\0\\10\\0\\0\\0\\0\\0\\0\\0\\0\\0\\0\\0"; }
expect_statuses 2 "" "protocol version 7" "exec:printf '$(greeting 7)'; cat >/dev/null"
expect_statuses 2 "" '"Welcome to my board' "exec:echo Welcome to my board"
expect_statuses 2 unsupported "does not speak Lockstep's protocol" "exec:printf '$(greeting 1)'; head -c 1 >/dev/null; yes"
expect_statuses 2 "" "claims to have 4294967299 bytes" "exec:printf '\\377\\377\\377\\377\\0\\0\\0\\0LKST'"
expect_statuses 2 "" "no-such-command: not found" exec:no-such-command

export FAULT=hangs PID_FILE=$TEST_TMPDIR/pid
expect_no_survivor INT "$port" "$PID_FILE"
expect_no_survivor KILL "$port" "$PID_FILE"
# A grandchild that knows nothing of the protocol.
expect_no_survivor KILL "exec:sleep 1000 & echo \$! >'$PID_FILE'; wait" "$PID_FILE"

expect 0 "" targets
grep '^\* neon  *under qemu-aarch64' log || fail "targets does not list neon"
FAULT=declines-in-scope expect 0 "$(sha256sum <"$here/faulty_port.so" | cut -d' ' -f1)" targets "$port"
grep 'scope  *add int32' log || fail "targets does not show the scope"
expect 0 "$(sha256sum <"$here/faulty_worker_aarch64" | cut -d' ' -f1)" targets "$emulated"

# As ssh does, this exits with 255 whatever ends the worker. Only what recurs is the kernel's crash.
remote="$root/tools/share/workers/library_worker $here/faulty_port.so || exit 255"
FAULT=aborts expect_statuses 1 crash 'status 255' "exec:$remote"
FAULT=none expect 2 'its link seems to have been lost' check --case "$one_case" \
  --target "exec:mkdir lost 2>/dev/null && export FAULT=aborts; $remote"
