# SPDX-License-Identifier: GPL-2.0-only
"""The guests' cases. A case is a list of tests, with the machine and options that they need.

On each kernel a case becomes one stage, which is one run of l2test in a guest.
"""

import functools
import shlex
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field

from .catalog import TESTING, TOP, GuestTest, Level, PlanError, Varies, guest_tests

# On this kernel the reference machine runs every test.
HOME_KERNEL = "6.12"
LEVELS = {"case": Level.TEST, "slow": Level.FULL, "release": Level.RELEASE}
# The test port can change these options of the model, so they need no boot of their own.
LIVE_OPTIONS = {
    "keep-state", "swap-filter", "one-per-group", "early-cycle-flag", "enable-masks-line",
    "hidden-code", "gate", "enable-zeroes", "stays-powered", "dead-irq", "sparse-filter",
    "mask-hides-flags", "stopped-drops-writes", "cmn-retries",
}
# For each flaw that firmware can have: the model's option, and what the driver must log.
FLAWS = {
    "no-irq": (2, "cluster 2 has no interrupt of its own"),
    "duplicate": (1, "cluster 1: its id is a duplicate"),
    "ghost": (9, "none of its CPUs is present"),
}


@dataclass
class Machine:
    name: str
    lines: list[str]

    def says(self, start: str) -> str:
        """The rest of each line that starts so, joined by spaces."""
        return " ".join(line[len(start):] for line in self.lines if line.startswith(start))


@dataclass
class Stage:
    machine: Machine
    case: str
    level: Level
    kernel: str = HOME_KERNEL
    alone: bool = False
    varies: Varies = Varies.NEITHER  # it runs only the tests that vary with all of this
    boot: list[str] = field(default_factory=list)  # options of tools/vm/run
    settings: list[str] = field(default_factory=list)  # options and NAME=VALUE of l2test
    words: list[str] = field(default_factory=list)  # suites and tests

    @property
    def name(self) -> str:
        return f"{self.machine.name}-{self.case}/{self.kernel}"

    def abilities(self) -> set[str]:
        """What discover() in lib/machine.c will find. The guest has the last word."""
        kernel = self.kernel.removesuffix("-plain")
        found = {"OLD_KERNEL"} if kernel == "5.10" else {"RECORDS"}
        found |= set() if kernel in ("5.10", "6.1") else {"NEW_PERF"}
        found |= set() if kernel == "6.12.95" else {"MIGRATES_ALL"}
        stated = [word for word in self.settings if word.startswith("abilities=")]
        words = (stated or [self.machine.says("expect abilities=")])[-1].split(",")
        if "--no-load" in self.settings or not words[0]:
            return found
        found |= {"SHIM", "UNLOADS"} if kernel == self.kernel else {"PLAIN"}
        found |= {"UNLOADS"} if kernel == "7" else set()
        if "core" in words and kernel != "5.10":
            found |= {"FILTER", "L2CORE"} if {"NEW_PERF", "SHIM"} <= found else {"FILTER"}
        else:
            found.add("NO_FILTER")
        if self.machine.says("cycles ") and "cycle-counter=off" not in self.boot:
            found.add("CYCLES")
        found |= {"PRELOAD" if "overflow" in words else "TIMER", words[-1].upper()}
        return found | set(self.machine.says("traits ").upper().split())

    @functools.cached_property
    def tests(self) -> list[GuestTest]:
        """Those that can run here, including any that @varies leaves to another stage."""
        found, abilities = [], self.abilities()
        for word in self.words:
            named = [test for test in guest_tests() if word in (test.suite, test.full_name)]
            if not named:
                raise PlanError(f"{self.name}: no test is called {word}")
            found += [test for test in named if test.needs <= abilities or "." in word]
        return found

    def planned_tests(self) -> list[GuestTest]:
        return [test for test in self.tests if self.varies in test.varies]


def read_machines() -> Iterator[Machine]:
    script = '. tools/vm/lib/machine.sh; for name; do machine_lines "$name"; echo; done'
    names = sorted(path.name for path in (TOP / "tools/vm/machines").iterdir())
    text = subprocess.run(["bash", "-c", script, "bash", *names], cwd=TOP, check=True, text=True,
                          env={"TOP": str(TOP), "PATH": "/usr/bin:/bin"},
                          stdout=subprocess.PIPE).stdout
    for name, part in zip(names, text.strip().split("\n\n"), strict=True):
        yield Machine(name, part.splitlines())


def stages_of(machine: Machine, level: Level, line: str) -> Iterator[Stage]:
    """@line is NAME OPTION... -- WORD..., as Documentation/testing.rst describes it."""
    name, *words = shlex.split(line)
    options, words = words[:words.index("--")], words[words.index("--") + 1:]
    boot: list[str] = []
    settings: list[str] = []
    # Linux 5.10 lacks so much that only the cases which name it run there.
    kernels = [HOME_KERNEL, *machine.says("also ").replace("5.10", "").split()]
    also = [HOME_KERNEL]
    flags = {"--alone": False, "--each-family": False, "--only": False}
    while options:
        option = options.pop(0)
        if option in flags:
            flags[option] = True
            kernels = [options.pop(0)] if option == "--only" else kernels
        elif option == "--except":
            kernels = [kernel for kernel in kernels if kernel != options[0]]
            options.pop(0)
        elif option == "--also":
            also.append(options.pop(0))
        elif option == "--no-load":
            settings.append(option)
        elif option == "--param" or (option == "--model" and
                                     options[0].split("=")[0] in LIVE_OPTIONS):
            settings.append(f"{option}={options.pop(0)}")
        else:
            boot.append(option)
    # A case that needs a boot of its own runs on other kernels only where it asks for that.
    if boot and not flags["--only"] and not flags["--each-family"]:
        kernels = [kernel for kernel in kernels if kernel in also]
    # Where the module must not take the device, or finds none, it is never loaded at boot.
    if "--no-load" in settings and ("--in-tree" in boot or not machine.says("role ")):
        boot.append("--no-load")
    settings += [word for word in words if "=" in word]

    for kernel in kernels:
        varies, at_home = Varies.NEITHER, kernel == HOME_KERNEL or flags["--only"]
        # PREEMPT_RT matters to the locks, which the whole suite exercises.
        if kernel == "rt" and not (at_home or flags["--each-family"] or kernel in also):
            continue
        if not at_home and kernel != "debug":
            varies |= Varies.KERNEL
        # Only the reference machine repeats the tests that are the same on every family.
        if flags["--each-family"] and machine.says("role ") != "reference":
            varies |= Varies.FAMILY
        yield Stage(machine, name, level if at_home else max(level, Level.FULL), kernel,
                    flags["--alone"], varies, boot,
                    ["timeout=900"] * (kernel == "debug") + settings,
                    [word for word in words if "=" not in word])


def flaws_case(machine: Machine) -> str:
    """Firmware has all the flaws that the machine's model can give it, in one boot."""
    flaws = machine.says("flaws ").split()
    counters = machine.says("expect clusters=").rsplit(":", 1)[1]
    models = " ".join(f"--model {flaw}={FLAWS[flaw][0]}" for flaw in flaws)
    return (f"flaws --also debug --topology 0,1,2 {models} -- firmware "
            "machine.topology machine.every_cluster_counts "
            f"'flaws={';'.join(FLAWS[flaw][1] for flaw in flaws)}' "
            f"clusters={'/'.join(f'{n}:{n}:{counters}' for n in range(3))}")


def common_cases(machine: Machine) -> Iterator[tuple[Level, str]]:
    """Each line of tools/testing/cases says which machines it is for."""
    kinds = {"any", machine.says("role "), *machine.says("also ").split()}
    kinds |= {"family"} if "reference" in kinds else set()
    kinds |= set() if "debug" in kinds else {"no-debug"}
    lines = (TESTING / "cases").read_text().replace("\\\n", "").splitlines()
    if machine.says("flaws "):
        lines.append(f"any slow {flaws_case(machine)}")
    for line in lines:
        if line and not line.startswith("#"):
            kind, level, case = line.split(None, 2)
            if kind in kinds:
                quick = case.split()[0] in machine.says("quick ").split()
                yield Level.TEST if quick else LEVELS[level], case


@functools.cache
def all_stages() -> list[Stage]:
    stages: list[Stage] = []
    for machine in read_machines():
        cases = list(common_cases(machine)) if machine.says("role ") else []
        for key, rest in (line.split(None, 1) for line in machine.lines):
            if key in LEVELS:
                cases.append((LEVELS[key], rest))
            elif key == "seeds":
                # Each range of seeds gets a boot of its own, to spread the load.
                kernel, seeds, *options = rest.split()
                cases.append((Level.RELEASE, (
                    f"random-{seeds} --only {kernel} --append seeds={seeds} {' '.join(options)} "
                    f"-- timeout=800 random operations=25000 slots=24 seeds={seeds}")))
        stages += [stage for level, line in cases for stage in stages_of(machine, level, line)]

    names = [stage.name for stage in stages]
    if twice := {name for name in names if names.count(name) > 1}:
        raise PlanError(f"each case of a machine needs its own name: {' '.join(sorted(twice))}")
    return [stage for stage in stages if stage.planned_tests()]
