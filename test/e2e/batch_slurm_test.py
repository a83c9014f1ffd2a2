"""whittle batch --slurm, against a real one-node cluster. The test starts the daemons on
127.0.0.1, with a configuration, key and state folder of their own, and ends them again."""
import getpass
import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import corpora
import harness

CONFIGURATION = """
ClusterName=whittle
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={top}/munge.socket,cred_expire=5
StateSaveLocation={top}/state
SlurmdSpoolDir={top}/spool
SlurmctldPidFile={top}/slurmctld.pid
SlurmdPidFile={top}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
MessageTimeout=60
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
SlurmdParameters=config_overrides
ReturnToService=2
MaxArraySize=2
NodeName={host} NodeAddr=127.0.0.1 CPUs=6
PartitionName=main Nodes=ALL Default=YES State=UP
"""


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


def end(daemon):
    daemon.terminate()
    try:
        daemon.wait(30)
    except subprocess.TimeoutExpired:
        daemon.kill()
        daemon.wait()


@harness.needs("munged", "slurmctld", "slurmd", "sbatch")
class Slurm(corpora.Case):
    @classmethod
    def daemon(cls, *command, until):
        log = cls.top / f"{command[0]}.log"
        with log.open("w") as stream:
            daemon = subprocess.Popen(command, env=cls.cluster, cwd=cls.top, stdout=stream,
                                      stderr=stream, stdin=subprocess.DEVNULL)
        cls.addClassCleanup(end, daemon)
        deadline = time.monotonic() + harness.LONGEST_WAIT / 5
        while not until():
            if daemon.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command[0]} did not come up:\n{log.read_text()}")
            time.sleep(0.2)

    @classmethod
    def ask(cls, *command):
        return subprocess.run(command, env=cls.cluster, capture_output=True, text=True).stdout

    @classmethod
    def setUpClass(cls):
        top = cls.top = Path(tempfile.mkdtemp(prefix="whittle-slurm-"))
        cls.addClassCleanup(shutil.rmtree, top, ignore_errors=True)
        for name in ("state", "spool"):
            (top / name).mkdir()
        (top / "munge.key").touch(0o600)
        (top / "munge.key").write_bytes(os.urandom(128))
        (top / "slurm.conf").write_text(CONFIGURATION.format(
            top=top, host=socket.gethostname().partition(".")[0], user=getpass.getuser(),
            ports=free_ports(2)))
        cls.cluster = {"SLURM_CONF": str(top / "slurm.conf"),
                       "PATH": os.environ["PATH"] + ":/usr/sbin"}

        cls.daemon("munged", "--foreground", "--force",
                   *(f"--{name}-file={top}/munge.{name}" for name in ("key", "pid", "seed")),
                   f"--socket={top}/munge.socket", until=(top / "munge.socket").exists)
        cls.daemon("slurmctld", "-D", until=lambda: " UP" in cls.ask("scontrol", "ping"))
        cls.daemon("slurmd", "-D", until=lambda: cls.ask("sinfo", "-ho", "%t") == "idle\n")

    def setUp(self):
        super().setUp()
        self.env = {name: value for name, value in self.env.items()
                    if not name.startswith(("SLURM", "SBATCH", "SQUEUE", "SCANCEL"))}
        self.env.update(self.cluster)
        self.addCleanup(self.drain)
        self.corpus()

    def queue(self):
        return self.ask("squeue", "-ho", "%i").split()

    def drain(self):
        for job in self.queue():
            self.ask("scancel", job)
        self.wait_for(lambda: not self.queue(), "the queue to empty")

    def held_task(self):
        """The ID of the task in which the compiler is waiting."""
        path = self.outside / "task"
        self.held()
        return path.read_text().split()[-1]

    def test_gives_the_same_groups_within_the_limits(self):
        self.script("bin/fakecc", 'echo "$SLURM_JOB_ID" >>"$OUTSIDE/jobs"' + corpora.COMPILER)
        done = self.whittle(*self.arguments("--slurm=--cpus-per-task 3 --comment 'two words'"))
        self.assert_complete()
        self.assertEqual(re.findall(r"to (\w+), with tasks (\S+)", done.stderr),
                         [("sort", "0-1"), ("reduce", "0-1")])

        # Only the look at which programs the command starts is taken outside a job.
        self.assertEqual(self.take("jobs").count(""), 1)
        self.batch("-o", "local")
        self.assertEqual(self.results(), self.results("local"))
        self.assertNotIn("submitted", self.whittle(*self.arguments("--slurm")).stderr)

    def test_uses_the_cpus_that_were_granted(self):
        self.script("bin/fakecc", 'echo "$TMPDIR" >>"$OUTSIDE/slots"; sleep 0.05'
                    + corpora.COMPILER)
        self.whittle(*self.arguments("--slurm=-c 3"))
        slots = re.findall(r"/(\d{4})/tmp\b", "\n".join(self.take("slots")))
        self.assertEqual(max(map(int, slots)), 2)

    def test_survives_a_requeued_and_a_killed_task(self):
        self.script("bin/fakecc", corpora.COMPILER.replace(
            "do echo", 'do echo ${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID >>$OUTSIDE/task; echo'))
        (self.folder / "corpus/b1.c").unlink()  # So that only one task waits.
        self.hold()
        child = self.start(*self.arguments("--slurm"))

        task = self.held_task()
        self.ask("scontrol", "requeue", task)
        self.wait_for(lambda: self.ask("squeue", "-ho", "%t", "-j", task) == "PD\n", "the requeue")
        self.wait_for(lambda: self.ask("squeue", "-ho", "%t", "-j", task) == "R\n", "the restart")
        self.take("held")
        self.assertEqual(self.held_task(), task)

        self.ask("scancel", "--batch", "--signal=KILL", task)
        self.wait_for(lambda: self.held_task() != task, "another task to take over")
        self.release()
        self.finish(child)
        self.assertEqual(self.groups(), [corpora.GROUPS[0], ["b2.c"], ["c1.c"]])
        self.assertEqual([each["finished"] for each in self.reductions()], [True] * 3)

    def test_ctrl_c_cancels_its_jobs_and_no_others(self):
        other = self.ask("sbatch", "--parsable", "--hold", "--wrap=true").strip()
        self.hold()
        child = self.start(*self.arguments("--slurm"),
                           env={"SQUEUE_STATES": "CD", "SCANCEL_STATE": "SUSPENDED"})
        self.held()
        child.send_signal(signal.SIGINT)
        self.finish(child, 130)
        self.wait_for(lambda: self.queue() == [other], "its jobs to go")
        self.assertEqual(self.statuses()["b1.c"], "pending")

    def test_waits_for_the_jobs_of_a_killed_run(self):
        self.hold()
        first = self.start(*self.arguments("--slurm"))
        self.held()
        first.kill()
        self.finish(first, -signal.SIGKILL)
        second = self.start(*self.arguments("--slurm"))
        self.assertIn("waiting for the jobs", second.stderr.readline())
        self.release()
        self.assertNotIn("to sort", self.finish(second).stderr)
        self.assert_complete()

    def test_says_why_when_it_cannot_go_on(self):
        done = self.whittle(*self.arguments("--slurm=-p nowhere"), status=harness.SYSTEM)
        self.assertIn("invalid partition", done.stderr)

        # The nodes find another compiler than the one that the batch began with.
        self.script("elsewhere/fakecc", "exit 0")
        done = self.whittle("batch", "-o", "out2", "corpus",
                            f"--slurm=--export=PATH={self.folder}/elsewhere:/usr/bin",
                            "--", "fakecc", env={"PATH": f"{self.folder}/bin:{self.env['PATH']}"},
                            status=harness.SYSTEM)
        self.assertIn("fakecc differs here", done.stderr)


if __name__ == "__main__":
    harness.main()
