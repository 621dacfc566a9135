"""A Slurm of one node with its own munge key, in namespaces that nothing outside can reach and that end with it."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from studio import wait_until

PATH = os.environ["PATH"] + ":/usr/sbin:/sbin"
UNSHARE = ["unshare", "--net", "--uts", "--pid", "--fork", "--kill-child", "--mount-proc"]

CONFIGURATION = """
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={0}/munge.socket
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
MpiDefault=none
MailProg=/bin/true
StateSaveLocation={0}/state
SlurmdSpoolDir={0}/spool
SlurmctldPidFile={0}/slurmctld.pid
SlurmdPidFile={0}/slurmd.pid
NodeName=localhost NodeAddr=127.0.0.1 CPUs=3
PartitionName=comp Nodes=localhost Default=YES
"""

# Slurm's address look-ups find nothing while 127.0.0.1 is the only address. When standard input closes, this shell
# ends, and as it is the first process of its namespace, so does every other.
START = """
set -e
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo
munged --force --key-file="$PWD/munge.key" --socket="$PWD/munge.socket" --pid-file="$PWD/munged.pid" \
  --log-file="$PWD/munged.log" --seed-file="$PWD/munged.seed"
slurmctld -D >slurmctld.log 2>&1 &
slurmd -D >slurmd.log 2>&1 &
echo started
read -r line || true
"""


def obstacle():
    """Why there can be no cluster here, if there cannot."""
    for program in "unshare", "nsenter", "ip", "munged", "slurmctld", "slurmd", "sbatch":
        if shutil.which(program, path=PATH) is None:
            return f"{program} is not installed; install slurm-wlm, munge and iproute2"
    if os.geteuid() != 0:
        return "only root can make the network namespace for the test's own Slurm"
    probe = subprocess.run([*UNSHARE, "true"], capture_output=True, text=True)
    return f"no namespace can be made for the test's own Slurm: {probe.stderr.strip()}" if probe.returncode else None


class Cluster:
    def __init__(self, holder, env):
        self.prefix = ["nsenter", f"--target={holder}", "--net", "--uts"]
        self.env = env

    def run(self, *command):
        return subprocess.run([*self.prefix, *command], env=self.env, capture_output=True, text=True, check=True).stdout

    def drain(self):
        wait_until(lambda: not self.run("squeue", "--noheader"), "the queue to empty")


@contextmanager
def running_cluster(folder: Path):
    (folder / "slurm.conf").write_text(CONFIGURATION.format(folder))
    (folder / "munge.key").write_bytes(os.urandom(128))
    (folder / "munge.key").chmod(0o600)
    env = {name: value for name, value in os.environ.items() if not name.startswith(("SLURM", "SBATCH", "SQUEUE"))}
    env |= {"PATH": PATH, "SLURM_CONF": str(folder / "slurm.conf")}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*UNSHARE, "sh", "-c", START], cwd=folder, env=env, **pipes) as holder:
        assert holder.stdout.readline() == b"started\n"
        cluster = Cluster(holder.pid, env)
        wait_until(lambda: "idle" in cluster.run("sinfo", "--noheader", "--format=%T").split(), "the node")
        yield cluster
