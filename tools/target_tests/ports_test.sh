#!/bin/bash
# Each bad port, library and launcher gets the right status, message and exit code.
set -uo pipefail
# shellcheck source=tools/target_tests/expect.sh
source tools/target_tests/expect.sh

port=port:$HERE/faulty_port.so
cd "$TEST_TMPDIR" || exit
ulimit -S -c "$(ulimit -H -c)"

FAULT=none expect 0 pass "" "$port"
FAULT=prints expect 0 pass "" "$port"
FAULT=prints LOCKSTEP_SHOW_PRINTS=1 expect 0 pass "a line on stdout" "$port"
FAULT=declares-overread expect 0 pass "" "$port"
FAULT=wrong expect 1 fail "" "$port"
FAULT=fails expect 1 fail "invoke returned LOCKSTEP_ERROR" "$port"
FAULT=leaves-unwritten expect 1 fail "y was left unwritten at element 6" "$port"
FAULT=changes-input expect 1 fail "changed element 1 of its input a" "$port"
FAULT=reads-past expect 1 crash "SIGSEGV at byte 1 past the end of a (28 bytes)" "$port"
FAULT=writes-past expect 1 crash "SIGSEGV at byte 1 past the end of y (28 bytes)" "$port"
FAULT=writes-past expect 1 fail "wrote to byte 1 past the end of y" "$port" --case "$CASE memory=start"
FAULT=aborts expect 1 crash "killed by SIGABRT" "$port"
FAULT=aborts expect 1 crash 'last words \x1b[31m' "$port"
FAULT=exits expect 1 crash "exited with status 0" "$port"
FAULT=declines expect 2 unsupported "" "$port"
FAULT=declines-in-scope expect 1 fail "LOCKSTEP_UNSUPPORTED" "$port"

# A crash or a hang costs one case.
three=(--case "add int32 a=6 b=6" --case "$CASE" --case "add int32 a=8 b=8")
FAULT=aborts-on-7 expect 1 "pass crash pass" "" "$port" "${three[@]}"
FAULT=hangs-on-7 expect 1 "pass timeout pass" "no answer within 1 s" "$port" "${three[@]}" --timeout 1
! compgen -G '*core*' || fail "a crash left a core file"

FAULT=from-the-future expect 2 "" "the port has version 99" "$port"
FAULT=wrong-processor expect 2 "" "this processor cannot run the port" "$port"
FAULT=bad-scope expect 2 "" "int33" "$port"
expect 2 "" "No such file" port:missing.so
expect 2 "" "is not a shared library" "port:$HERE/expect.sh"
expect 2 "" "built for another processor" "port:$HERE/faulty_worker_aarch64"
expect 2 "" "undefined symbol: lockstep_get_port" port:/lib/x86_64-linux-gnu/libm.so.6
expect 2 "" "needs a LIBRARY" port:
expect 2 "" "unknown target avx3; the targets are avx2, " avx3

emulated="exec:qemu-aarch64 '$HERE/faulty_worker_aarch64'"
FAULT=prints expect 0 pass "" "$emulated"
FAULT=reads-past expect 1 crash "past the end of a" "$emulated"
FAULT=aborts-on-7 expect 1 "pass crash pass" SIGABRT "$emulated" "${three[@]}"
! compgen -G '*core*' || fail "a crash under qemu left a core file"

# The version is byte 28 of this greeting, which has no entries.
greeting() { printf '%s' "\\54\\0\\0\\0\\24\\0\\0\\0LKST\\12\\0\\20\\0\\4\\0\\10\\0\\14\\0\\0\\0\\14\\0\\0\\0\\$1\\0\\0\\0\\10\\0\\0\\0\\10\\0\\0\\0\\0\\0\\0\\0\\0\\0\\0\\0"; }
expect 2 "" "protocol version 7" "exec:printf '$(greeting 7)'; cat >/dev/null"
expect 2 "" '"Welcome to my board' "exec:echo Welcome to my board; cat >/dev/null"
expect 2 "" "does not speak Lockstep's protocol" "exec:printf '$(greeting 1)'; head -c 1 >/dev/null; yes"
expect 2 "" "claims to have 4294967299 bytes" "exec:printf '\\377\\377\\377\\377\\0\\0\\0\\0LKST'"
expect 2 "" "no-such-command: not found" exec:no-such-command

export FAULT=hangs PID_FILE=$TEST_TMPDIR/pid
expect_no_survivor INT "$port" "$PID_FILE"
expect_no_survivor KILL "$port" "$PID_FILE"
# A grandchild that knows nothing of the protocol.
expect_no_survivor KILL "exec:sleep 1000 & echo \$! >'$PID_FILE'; wait" "$PID_FILE"

"$LOCKSTEP" targets | grep '^\* neon  *under qemu-aarch64' || fail "targets does not list neon"
FAULT=declines-in-scope "$LOCKSTEP" targets "$port" >"$OUTPUT"
grep 'scope  *add int32' "$OUTPUT" || fail "targets does not show the scope"
grep "$(sha256sum <"$HERE/faulty_port.so" | cut -d' ' -f1)" "$OUTPUT" || fail "the hash is wrong"
"$LOCKSTEP" targets "$emulated" >"$OUTPUT"
grep "$(sha256sum <"$HERE/faulty_worker_aarch64" | cut -d' ' -f1)" "$OUTPUT" || fail "no hash for exec:"
finish
