# SPDX-License-Identifier: GPL-2.0-only
"""Running jobs side by side, and remembering which of them have passed."""

import contextlib
import hashlib
import json
import os
import shlex
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from . import report
from .catalog import BUILD, TESTING, TOP
from .plan import RESULTS, Job

# Guests have limits of their own. This one ends a host's test that hangs.
LONGEST_JOB = 2 * 3600
# Guests sleep for a part of their time, so two cores have room for three jobs.
CORES = len(os.sched_getaffinity(0))
AT_ONCE = CORES // 2 if CORES > 5 else 3 if CORES > 1 else 1
# A make that called us exports its options. ASan refuses to start behind a preloaded library.
NOT_INHERITED = [
    "ARCH", "CC", "CFLAGS", "CPPFLAGS", "CROSS_COMPILE", "DESTDIR", "GNUMAKEFLAGS",
    "INSTALL_MOD_PATH", "KCFLAGS", "KDIR", "LDFLAGS", "LDLIBS", "LD_PRELOAD", "MAKEFLAGS",
    "MAKELEVEL", "MAKEOVERRIDES", "MFLAGS", "MODPROBE_DIR", "O", "PREFIX", "STATIC",
]
CLEAN_START = ["env", "--default-signal", *(f"--unset={name}" for name in NOT_INHERITED),
               f"L2VM_BUILD={BUILD}"]


def tree_digest() -> str:
    """Of the files that git would list, or of all sources if this is no checkout."""
    listed = subprocess.run("git ls-files -zco --exclude-standard 2>/dev/null || "
                            "find . -name build -prune -o -type f -print0",
                            shell=True, cwd=TOP, check=True, stdout=subprocess.PIPE).stdout
    digest = hashlib.sha256()
    for name in sorted(listed.split(b"\0")):
        path = TOP / os.fsdecode(name)
        if path.is_file():
            digest.update(name + b"\0" + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()


def result_file(job: Job, ending: str) -> Path:
    return RESULTS / f"{job.name.replace('/', '.')}.{ending}"


def last_seconds(job: Job) -> int:
    with contextlib.suppress(OSError, ValueError):
        return int(result_file(job, "seconds").read_text())
    return (300 if job.kernel == "debug" else 30) + len(job.tests)


@dataclass
class Running:
    job: Job
    process: "subprocess.Popen[bytes]"
    started: float


class Run:
    def __init__(self) -> None:
        self.tree = tree_digest()
        self.running: list[Running] = []
        self.outcomes: list[report.Outcome] = []

    def key(self, job: Job) -> str:
        return json.dumps([self.tree, job.command])

    def has_passed(self, job: Job) -> bool:
        stamp = result_file(job, "passed")
        return stamp.exists() and stamp.read_text() == self.key(job)

    def start(self, job: Job) -> None:
        with result_file(job, "log").open("wb") as log:
            process = subprocess.Popen([*CLEAN_START, *job.command], stdin=subprocess.DEVNULL,
                                       stdout=log, stderr=log, start_new_session=True)
        self.running.append(Running(job, process, time.monotonic()))

    def record(self, job: Job, status: int, seconds: int, remark: str) -> None:
        log = result_file(job, "log").read_text(errors="replace")
        whole_job = [word for word in sys.argv[1:] if word != "--resume"]
        if not job.name.startswith("part-of-"):
            whole_job = [word for word in whole_job if word in ("--full", "--release")] + [job.name]
        outcome = report.judge(job, log, status, seconds, shlex.join([report.RUN, *whole_job]))
        self.outcomes.append(outcome)
        result_file(job, "seconds").write_text(str(seconds))
        # A job that ran while the sources changed has not passed on either version of them.
        if not outcome.repeat and tree_digest() == self.tree:
            result_file(job, "passed").write_text(self.key(job))
        report.print_job(len(self.outcomes), outcome, remark)

    def wait_until(self, most_running: int) -> None:
        while len(self.running) > most_running:
            time.sleep(0.05)
            for each in self.running[:]:
                seconds = round(time.monotonic() - each.started)
                if seconds > LONGEST_JOB:
                    os.killpg(each.process.pid, signal.SIGKILL)
                if each.process.poll() is not None:
                    self.running.remove(each)
                    self.record(each.job, each.process.returncode, seconds, f"{seconds} s")

    def run_all(self, jobs: list[Job]) -> None:
        """The jobs that took longest last time go first, so that others fill in beside them."""
        for job in sorted(jobs, key=lambda job: (job.last, job.alone, -last_seconds(job))):
            self.wait_until(0 if job.alone or job.last else AT_ONCE - 1)
            self.start(job)
            if job.alone:
                self.wait_until(0)
        self.wait_until(0)


def run(jobs: list[Job], resume: bool) -> int:
    RESULTS.mkdir(parents=True, exist_ok=True)
    this = Run()
    done = [job for job in jobs if resume and this.has_passed(job)]
    jobs = [job for job in jobs if job not in done]
    for job in jobs:
        result_file(job, "passed").unlink(missing_ok=True)
    for name in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(name) != signal.SIG_IGN:
            signal.signal(name, signal.default_int_handler)

    try:
        # Build first, so that progress is shown and no guest runs beside a compiler.
        kernels = sorted({job.kernel for job in jobs if job.kernel})
        if status := subprocess.call([*CLEAN_START, str(TESTING / "prepare"), *kernels]):
            return status
        print(f"KTAP version 1\n1..{len(done) + len(jobs)}", flush=True)
        for job in done:
            this.record(job, 0, last_seconds(job), "passed before on this tree")
        this.run_all(jobs)
    except KeyboardInterrupt:
        again = [word for word in sys.argv[1:] if word != "--resume"]
        print(f"run: interrupted; to go on: {shlex.join([report.RUN, '--resume', *again])}",
              file=sys.stderr)
        return 130
    finally:
        for each in this.running:
            os.killpg(each.process.pid, signal.SIGTERM)
    return 1 if report.print_summary(this.outcomes) else 0
