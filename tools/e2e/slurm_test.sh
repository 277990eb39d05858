#!/bin/bash
# fuzz --slurm on a real one-node Slurm, which listens on loopback and ends with the test.
# shellcheck disable=SC2317  # functions that are called by name
source tools/e2e/harness.sh

slurm=$HOME/.cache/lockstep/slurm/usr
[[ -x $slurm/bin/sbatch ]] || fail "there is no Slurm in $slurm; tools/test --all fetches it"

# A socket's path has to be short.
cluster=$(mktemp -d -p /tmp)
daemons=()
is_idle() { [[ -z $(squeue --noheader) ]]; }
stop_cluster() {
  set +e
  scancel --partition=all && eventually is_idle
  kill "${daemons[@]}"
  wait "${daemons[@]}"
  rm -rf "$cluster"
}
trap stop_cluster EXIT

read -r control_port node_port < <(/usr/bin/python3 -IS -c '
import socket
sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]
print(*(each.getsockname()[1] for each in sockets))')
export SLURM_CONF=$cluster/slurm.conf PATH=$slurm/bin:$PATH
export LD_LIBRARY_PATH=$slurm/lib/x86_64-linux-gnu:$slurm/lib/x86_64-linux-gnu/slurm-wlm
cat >"$SLURM_CONF" <<EOF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$control_port
SlurmdPort=$node_port
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
PluginDir=$slurm/lib/x86_64-linux-gnu/slurm-wlm
StateSaveLocation=$cluster
SlurmdSpoolDir=$cluster/spool
SlurmctldPidFile=$cluster/control.pid
SlurmdPidFile=$cluster/node.pid
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,batch_sched_delay=0
AuthInfo=cred_expire=5
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=localhost Default=YES State=UP
EOF

# The daemons listen on the address of the host's name, so they are told that it is localhost.
echo "127.0.0.1 localhost" >"$cluster/hosts"
start() {
  LD_PRELOAD=libnss_wrapper.so NSS_WRAPPER_HOSTS=$cluster/hosts NSS_WRAPPER_HOSTNAME=localhost \
    "$slurm/sbin/$1-wlm" -D "${@:2}" >"$1.log" 2>&1 &
  daemons+=($!)
}
start slurmctld
start slurmd -N localhost -d "$slurm/sbin/slurmstepd-wlm"
is_up() { [[ $(sinfo --noheader --format=%T 2>&1) == idle ]]; }
eventually is_up || fail "the cluster did not start: $(cat slurmctld.log slurmd.log)"
for port in "$control_port" "$node_port"; do
  same "the address of port $port" "$(awk -v port="$(printf :%04X "$port")" \
    '$4 == "0A" && index($2, port) { print substr($2, 1, index($2, ":") - 1) }' /proc/net/tcp*)" 0100007F
done

# A NaN that outlasts the reset would be a finding of its own.
campaign=(fuzz --target fault:relu6-as-relu fault:reset-ignored --filter 'rnn bytes<9000 values!=nonfinite' --cases 12000)
out="a cluster's 100% findings"
expect 2 "invalid partition" "${campaign[@]}" --slurm 3 --out "$out" --sbatch=--partition=none
expect 0 "runs the 3 shards" "${campaign[@]}" --slurm 3 --out "$out" --sbatch=--array=1-3%2
array=$(awk '/runs the/ { print $2 }' log)
same "the merge jobs" "$(squeue --noheader --array --name=lockstep-merge | wc -l)" 1

# Task 2 is killed once it has something to lose.
eventually has_finding "$out/.shards/shard-2-of-3" || fail "task 2 found nothing"
scancel --signal=STOP --batch "${array}_2"
scontrol requeue "${array}_2" || fail "task 2 cannot be requeued"

for _ in {1..600}; do
  ! is_idle || break
  sleep 1
done
grep -q "resuming after" "$out/slurm/$array-2.log" || fail "task 2 did not resume: $(cat "$out"/slurm/*.log)"
grep -q "FAILED: 12000 cases" "$out/summary.txt" || fail "the merge job printed: $(cat "$out/summary.txt")"

expect 1 "2 findings" "${campaign[@]}" --out whole --json whole.json
cp "$out/report.json" "$out.json"
same_campaign whole "$out"
