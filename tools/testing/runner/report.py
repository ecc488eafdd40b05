# SPDX-License-Identifier: GPL-2.0-only
"""Reading a job's output, and printing the results in KTAP."""

import re
import shlex
from dataclasses import dataclass, field

from .plan import Job

RUN = "tools/testing/run"
RESULT = re.compile(r"(not )?ok \d+ (.*?)(?: (?:#|in) (\d+) ?ms)?( # .*)?")


@dataclass
class Outcome:
    job: Job
    log: str
    seconds: int
    passed: int = 0
    repeat: list[str] = field(default_factory=list)  # a command for each failure
    complaint: str = ""
    times: list[tuple[int, str]] = field(default_factory=list)


def judge(job: Job, log: str, status: int, seconds: int, whole_job: str) -> Outcome:
    """A job that dies, skips, or runs fewer tests than were planned has failed."""
    outcome = Outcome(job, log, seconds)
    planned, unanswered, stage, ran = 0, 0, "", set()
    for line in log.splitlines():
        if match := re.fullmatch(r"1\.\.(\d+)", line):
            # After a kexec the plan is printed again, with no result between.
            planned += int(match[1]) - unanswered
            unanswered = int(match[1])
        elif line.startswith("# stage "):
            stage = line.split()[2]
        elif match := RESULT.fullmatch(line):
            name = f"{job.suite}.{match[2]}" if job.suite else match[2]
            unanswered = 0
            ran.add(name)
            outcome.times.append((int(match[3] or 0), f"{name} in {job.name}"))
            if not match[1] and not match[4]:
                outcome.passed += 1
            elif match[2] not in ("setup_file failed", "teardown_file failed"):
                outcome.repeat.append(shlex.join([RUN, *["--on", stage] * bool(stage), name]))

    if missing := [name for name in job.tests if name not in ran]:
        outcome.complaint = f"{len(missing)} tests did not run, of which {missing[0]} is the first"
    elif status or not planned or outcome.passed != planned:
        outcome.complaint = f"status {status}, and {outcome.passed} of {planned} tests passed"
    if outcome.complaint and not outcome.repeat:
        outcome.repeat.append(whole_job)
    return outcome


def print_job(number: int, outcome: Outcome, remark: str) -> None:
    print(f"    # Subtest: {outcome.job.name}")
    for line in outcome.log.splitlines():
        print("    " + (line if re.match(r"ok|not ok|KTAP|\d+\.\.|#", line) else f"# {line}"))
    if outcome.complaint:
        print(f"    # {outcome.complaint}")
    print(f"{'not ok' if outcome.repeat else 'ok'} {number} {outcome.job.name} # {remark}",
          flush=True)


def print_slowest(title: str, unit: str, times: list[tuple[int, str]]) -> None:
    if len(times) > 10:
        print(f"# The slowest {title}:")
        for time, name in sorted(times, reverse=True)[:10]:
            print(f"# {time:7} {unit} {name}")


def print_summary(outcomes: list[Outcome]) -> int:
    """Returns the number of failures."""
    repeat = [command for outcome in outcomes for command in outcome.repeat]
    print_slowest("jobs", "s", [(outcome.seconds, outcome.job.name) for outcome in outcomes])
    print_slowest("tests", "ms", [time for outcome in outcomes for time in outcome.times])
    if repeat:
        print("# To repeat what failed:")
        print("\n".join(f"#   {command}" for command in repeat))
    print(f"{sum(outcome.passed for outcome in outcomes)} passed, {len(repeat)} failed")
    return len(repeat)
