#!/bin/bash
# serial: on a pseudo-terminal. Neither a UART's pace nor a noisy line changes a verdict.
source tools/e2e/harness.sh

# Usage: plug ERROR_RATE COMMAND...  The port is ./tty.
plug() {
  /usr/bin/python3 -IS "$here/noisy_line.py" tty "$@" &
  trap 'stop TERM' EXIT
  eventually test -e tty || fail "there is no port"
}
verdicts() { query "$1" '[(r["case"], r["status"], r.get("failure", {}).get("message")) for r in j["results"]]'; }
uart=(qemu-system-arm -M mps2-an386 -display none -monitor none -serial stdio -kernel)

# Wrong wherever a sum is a negative tie.
sed 's/-((half - high) >> shift)/(half + high) >> shift/' "$root/examples/port/port.c" >port.c
expect 0 'Wrote' firmware port.c --board mps2-an386 --out fast.elf
expect 0 'Wrote' firmware port.c --board mps2-an386 --uart 115200 --out uart.elf
build_id=$(grep -oE '[0-9a-f]{64}' log)
build_simulator port.c
# With the waiver nothing is shrunk, which takes minutes at the pace of qemu's UART.
printf 'format = 1\n[[waiver]]\nreason = "planted"\ncases = "add"\nfailure = "value"\n' >ties.toml
cases=(--filter 'add int8 values=ties footprint<2000; rnn float footprint<2000' --shard 1/5 --waivers ties.toml)
expect 0 OK check --target firmware:fast.elf "${cases[@]}" --json wanted.json
holds wanted.json '{"pass", "waived"} <= {r["status"] for r in j["results"]} and len(j["results"]) > 40'

plug 0 "${uart[@]}" uart.elf
expect 0 '(emulated)' check --target serial:tty "${cases[@]}" --json report.json --jobs 2
same "the verdicts on the UART" "$(verdicts report.json)" "$(verdicts wanted.json)"
holds report.json "j['targets'][0]['identity']['program_digest'] == '$build_id'"
# Without -icount it has no count to give.
holds report.json 'all(r["cost"].keys().isdisjoint({"cycles", "instructions"}) for r in j["results"])'
stop TERM

plug 0.002 ./simulator
expect 0 OK check --target serial:tty@921600 "${cases[@]}" --json report.json
same "the verdicts on a noisy line" "$(verdicts report.json)" "$(verdicts wanted.json)"
(($(wc -c <tty.errors) > 40)) || fail "the line was not noisy"
stop TERM

# A reset from outside is not the kernel's, even if the port goes with it. Any baud rate will do.
for line in UART USB; do
  declare -x "$line=1" RESET_AFTER=9000
  plug 0 ./simulator
  expect 0 OK check --target serial:tty@250000 "${cases[@]}" --json report.json
  same "the verdicts after a reset" "$(verdicts report.json)" "$(verdicts wanted.json)"
  stop TERM
  unset "$line" RESET_AFTER
done

# After a fault the board resets itself. After a hang it needs the user's command.
expect 0 'Wrote' firmware "$here/misbehaving_firmware.c" --board mps2-an386 --uart 115200 --out bad.elf
plug 0.002 "${uart[@]}" bad.elf
expect_statuses 1 'crash pass crash pass' 'past the end of y' serial:tty --case 'add int32 a='{3,1,8,2}
hang=(--timeout 2 --case 'add int32 a='{1,7,2})
expect_statuses 2 'pass unsupported' 'give --reset-command' serial:tty "${hang[@]}"
expect_statuses 1 'pass timeout pass' --reset-command= serial:tty "${hang[@]}" --reset-command "kill -USR1 $!"
expect 2 'the reset command exited with status 3' check --target serial:tty --reset-command 'exit 3' "${hang[@]}"

expect 2 'No such file' check --target serial:no-such-tty
expect 2 'is no serial port' check --target serial:/dev/null
expect 2 'the baud rate' check --target serial:tty@fast
flock tty "$lockstep" check --target serial:tty >log 2>&1 && fail "two programs share the port"
grep -qF 'in use' log || fail "it does not say that the port is in use"
expect 2 '--reset-command is for serial:' check --target firmware:fast.elf --reset-command true
