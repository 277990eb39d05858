#!/bin/bash
# exec: through a real OpenSSH server, on loopback, with throwaway keys.
source tools/e2e/harness.sh

sshd=/usr/sbin/sshd
[[ -x $sshd ]] || sshd=$HOME/.cache/lockstep/openssh-server$sshd
[[ -x $sshd ]] || fail "there is no sshd; tools/test fetches one"

# The server runs without privileges and knows one made-up account, so the system stays as it is.
device=$(mktemp -d -p /tmp)
server=
trap '[[ -z $server ]] || kill "$server"; rm -rf "$device"' EXIT
cp "$sshd" "$device/sshd"
cp "$here/faulty_worker_aarch64" "$device/worker"
ssh-keygen -q -t ed25519 -N '' -f "$device/host_key"
ssh-keygen -q -t ed25519 -N '' -f key
cp key.pub "$device/authorized_keys"
user=$(id -u) group=$(id -g) unprivileged=()
if [[ $user == 0 ]]; then
  user=65534 group=65534
  unprivileged=(setpriv --reuid "$user" --regid "$group" --clear-groups)
  chown -R "$user:$group" "$device"
fi
echo "tester:x:$user:$group::$device:/bin/sh" >"$device/passwd"
echo "tester:x:$group:" >"$device/group"

listens() { grep -q "Server listening on 127.0.0.1" sshd.log; }
# shellcheck disable=SC2317  # called through `eventually`
has_settled() { listens || is_gone "$server"; }
for _ in {1..10}; do
  port=$((20000 + RANDOM % 10000))
  : >sshd.log
  "${unprivileged[@]}" env LD_PRELOAD=libnss_wrapper.so \
    "NSS_WRAPPER_PASSWD=$device/passwd" "NSS_WRAPPER_GROUP=$device/group" \
    "$device/sshd" -D -e -f /dev/null -h "$device/host_key" -o "ListenAddress=127.0.0.1:$port" \
    -o "AuthorizedKeysFile=$device/authorized_keys" -o AuthenticationMethods=publickey \
    -o PidFile=none -o StrictModes=no -o DisableForwarding=yes 2>>sshd.log &
  server=$!
  eventually has_settled && listens && break
done
listens || fail "sshd did not start: $(cat sshd.log)"

echo "[127.0.0.1]:$port $(cat "$device/host_key.pub")" >known_hosts
cat >config <<EOF
Host board stranger
  HostName 127.0.0.1
  Port $port
  User tester
  IdentitiesOnly yes
  IdentityAgent none
  UserKnownHostsFile "$TEST_TMPDIR/known_hosts"
Host board
  IdentityFile "$TEST_TMPDIR/key"
Host stranger
  PubkeyAuthentication no
EOF
ssh="exec:ssh -T -F '$TEST_TMPDIR/config'"
worker="qemu-aarch64 ./worker"

expect_statuses 0 pass "" "$ssh board FAULT=prints $worker" --case "add int32 a=300000 b=300000"
expect_statuses 1 fail "" "$ssh board FAULT=wrong $worker"
expect_statuses 1 "crash pass" SIGABRT "$ssh board FAULT=aborts-on-7 $worker" \
  --case "$one_case" --case "add int32 a=8 b=8"
expect_statuses 2 "" "Permission denied" "$ssh stranger $worker"
# The far end is not the host's descendant, so it has to notice the hang-up by itself.
expect_no_survivor KILL "$ssh board FAULT=hangs PID_FILE=pid $worker" "$device/pid"
