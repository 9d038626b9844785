#!/usr/bin/env bash
# Runs a command beside an sshd and a Slurm cluster of one node, from build/servers. They live in namespaces of their
# own, which have only the loopback interface and end with the command. It needs root, and uses sudo to get it.
#
# The command's ssh knows these destinations:
#     lab, lab2    log in with a key, and have one core of PoCL each
#     stranger     has a host key that is not known
#     locked       has no key, so it would need a password
#     dead         has no server
set -euo pipefail
root=$(dirname "$(readlink -f "$0")")/../..
servers=$(readlink -f "$root/build/servers")

if (($$ != 1)); then
    as_root=()
    ((EUID == 0)) || as_root=(sudo --preserve-env)
    exec "${as_root[@]}" unshare --net --mount --uts --pid --fork --mount-proc --kill-child "$0" "$@"
fi

hostname node
ip link set lo up
# Without a second address, the C library reports that the machine has none, and Slurm cannot find itself.
ip address add 127.0.0.2/8 dev lo
mount -t tmpfs -o mode=755 none /run
work=/run/servers
mkdir -p /run/sshd $work/{bin,state,spool,cache}
{ grep -v '^sshd:' /etc/passwd && echo 'sshd:x:65533:65534::/run/sshd:/usr/sbin/nologin'; } >$work/passwd
mount --bind $work/passwd /etc/passwd
echo '127.0.0.1 localhost node' >$work/hosts
mount --bind $work/hosts /etc/hosts

for key in host user; do
    ssh-keygen -q -t ed25519 -N '' -f $work/$key
done
echo "lab $(cat $work/host.pub)" >$work/known
cat >$work/sshd_config <<END
ListenAddress 127.0.0.1:2222
HostKey $work/host
AuthorizedKeysFile $work/user.pub
PermitRootLogin prohibit-password
UsePAM no
StrictModes no
PidFile none
SetEnv XDG_CACHE_HOME=$work/cache OCL_ICD_VENDORS=libpocl.so.2 POCL_MAX_PTHREAD_COUNT=1 POCL_CACHE_DIR=$work/cache/pocl
END
cat >$work/ssh_config <<END
Host stranger
    HostKeyAlias stranger
Host locked
    PubkeyAuthentication no
Host dead
    Port 2223
Host *
    HostName 127.0.0.1
    Port 2222
    HostKeyAlias lab
    IdentityFile $work/user
    UserKnownHostsFile $work/known
END
printf '#!/bin/sh\nexec /usr/bin/ssh -F %s "$@"\n' $work/ssh_config >$work/bin/ssh
chmod +x $work/bin/ssh
"$servers/usr/sbin/sshd" -f $work/sshd_config

plugins=$(echo "$servers"/usr/lib/*/slurm-wlm)
export PATH=$work/bin:$servers/usr/bin:$PATH SLURM_CONF=$work/slurm.conf LD_LIBRARY_PATH=$plugins
cat >$SLURM_CONF <<END
ClusterName=test
SlurmctldHost=node(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
PluginDir=$plugins
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldLogFile=$work/slurmctld.log
SlurmdLogFile=$work/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=node NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=ALL Default=YES State=UP
END
"$servers/usr/sbin/mungekey" --keyfile=$work/munge.key
"$servers/usr/sbin/munged" --force --key-file=$work/munge.key --socket=$work/munge.socket \
    --pid-file=$work/munge.pid --log-file=$work/munge.log --seed-file=$work/munge.seed
"$servers/usr/sbin/slurmctld-wlm"
"$servers/usr/sbin/slurmd-wlm" -d "$servers/usr/sbin/slurmstepd-wlm"
timeout 60 srun true || { tail $work/*.log && exit 1; }

"$@"
