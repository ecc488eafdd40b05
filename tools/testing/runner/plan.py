# SPDX-License-Identifier: GPL-2.0-only
"""From tests to jobs. A job is one run of bats, or one boot with all the stages that fit it."""

import re
import shlex
from dataclasses import dataclass, field, replace

from . import catalog
from .cases import HOME_KERNEL, Stage, all_stages
from .catalog import BUILD, TESTING, TOP, GuestTest, HostTest, Level, PlanError, Test, Varies

RESULTS = BUILD / "results"


@dataclass
class Job:
    name: str
    command: list[str]
    alone: bool = False  # the host runs nothing else meanwhile
    last: bool = False  # it reads the other jobs' results
    suite: str = ""  # of a job of the host
    kernel: str = ""  # of a guest
    tests: list[str] = field(default_factory=list)  # that a guest must run


def host_job(name: str, tests: list[HostTest], may_remember: bool) -> Job:
    suite, tags = tests[0].suite, {tag for test in tests for tag in test.tags}
    names = "|".join(re.sub(r"[^\w -]", ".", test.name) for test in tests)
    command = ["bats", "--tap", "--timing", "--filter", f"^({names})$",
               str(TESTING / "host" / f"{suite}.bats")]
    if may_remember and "remembered" in tags:
        command = ["make", "-sC", str(TESTING / "host"), f"SUITE={suite}",
                   f"LEVEL={tests[0].level.name.lower()}",
                   f"BATS={shlex.join(command).replace('$', '$$')}"]
    return Job(name, command, "alone" in tags, "last" in tags, suite=suite)


def guest_job(stages: list[Stage]) -> Job:
    first, script = stages[0], ""
    for stage in stages:
        words = shlex.join([*stage.settings, f"--varies={stage.varies.value}", *stage.words])
        script += f"echo '# stage {stage.name}'; l2test {words} || failed=1; "
    limits = ["--timeout", "900"]
    if first.kernel == "debug":
        limits = ["--timeout", "2400", "--coverage",
                  str(RESULTS / f"{first.name.replace('/', '.')}.tar")]
    command = [str(TOP / "tools/vm/run"), "--machine", first.machine.name, "--kernel",
               first.kernel, *limits, *first.boot, "--", "sh", "-c", script + "exit $failed"]
    tests = [test.full_name for stage in stages for test in stage.planned_tests()]
    return Job(first.name, command, first.alone, kernel=first.kernel, tests=tests)


def guest_jobs(stages: list[Stage]) -> list[Job]:
    """Stages that need the same firmware tables and command line share a boot."""
    boots: dict[tuple[object, ...], list[Stage]] = {}
    for stage in stages:
        key = (stage.machine.name, stage.kernel, stage.alone, *stage.boot)
        boots.setdefault(key, []).append(stage)
    return [guest_job(boot) for boot in boots.values()]


def jobs_for_level(level: Level) -> list[Job]:
    suites: dict[str, list[HostTest]] = {}
    for test in catalog.host_tests():
        if level.includes(test.level):
            suites.setdefault(f"{test.suite}/{test.level.name.lower()}", []).append(test)
    jobs = [host_job(name, tests, may_remember=True) for name, tests in suites.items()]

    planned = {test for stage in all_stages() for test in stage.planned_tests()}
    if forgotten := [test.full_name for test in catalog.guest_tests() if test not in planned]:
        raise PlanError(f"no machine's case runs {', '.join(forgotten)}")
    stages = [stage for stage in all_stages() if level.includes(stage.level)]
    # The whole suite has every test of the brief one.
    whole = {stage.machine.name for stage in stages if stage.case == "exact"}
    return jobs + guest_jobs([stage for stage in stages
                              if stage.case != "brief" or stage.machine.name not in whole])


def stages_for_tests(tests: list[GuestTest], candidates: list[Stage]) -> list[Stage]:
    """Each test runs once, in the stage that can run most of them on the usual kernel."""
    chosen = []
    while tests:
        able = [(stage, own) for stage in candidates
                if (own := [test for test in stage.tests if test in tests])]
        if not able:
            raise PlanError(f"{tests[0].full_name} is in no case that could run it")
        stage, own = min(able, key=lambda pair: (pair[0].kernel != HOME_KERNEL, pair[0].level,
                                                 -len(pair[1])))
        chosen.append(replace(stage, varies=Varies.NEITHER,
                              words=[test.full_name for test in own]))
        tests = [test for test in tests if test not in own]
    return chosen


def jobs_for_names(words: list[str], place: str | None, level: Level) -> list[Job]:
    """A word with a slash that is no test's name is that of a job of @level, or of a stage."""
    known = {stage.name: guest_job([stage]) for stage in all_stages()}
    for each in (*Level, level):
        known |= {job.name: job for job in jobs_for_level(each)
                  if each == level or job.name not in known}
    jobs = [known[word] for word in words if word in known]
    tests: list[Test] = catalog.find([word for word in words if word not in known])

    candidates = [stage for stage in all_stages() if place in (None, stage.name)]
    if not candidates:
        raise PlanError(f"--on: there is no case {place}")
    if not words:
        return guest_jobs(candidates)
    suites: dict[str, list[HostTest]] = {}
    for test in tests:
        if isinstance(test, HostTest):
            suites.setdefault(test.suite, []).append(test)
    named = [host_job(suite, own, may_remember=False) for suite, own in suites.items()]
    named += guest_jobs(stages_for_tests([test for test in tests if isinstance(test, GuestTest)],
                                         candidates))
    # These have other names, so that they leave the results of a whole run for --resume.
    return jobs + [replace(job, name=f"part-of-{job.name}") for job in named]
