# SPDX-License-Identifier: GPL-2.0-only
"""Every test that there is: the guests' tests in guest/, and the host's in host/."""

import difflib
import enum
import functools
import os
import re
from dataclasses import dataclass
from pathlib import Path

TESTING = Path(__file__).resolve().parent.parent
TOP = TESTING.parent.parent
BUILD = Path(os.environ.get("L2VM_BUILD", TOP / "build")).resolve()


class PlanError(Exception):
    """A name that matches nothing, or a mistake in the files that describe the tests."""


class Level(enum.IntEnum):
    """The first make target that runs a test. Only RELEASE leaves out those before it."""

    CHECK = 0
    TEST = 1
    FULL = 2
    RELEASE = 3

    def includes(self, other: "Level") -> bool:
        return other == self or other < self < Level.RELEASE


class Varies(enum.IntFlag):
    """What a guest test's result can depend on, as in lib/l2test.h."""

    NEITHER = 0
    KERNEL = 1
    FAMILY = 2
    BOTH = 3


@dataclass(frozen=True)
class Test:
    suite: str
    name: str

    @property
    def full_name(self) -> str:
        return f"{self.suite}.{self.name}"

    def is_called(self, word: str) -> bool:
        """A host test's name may end in arguments, which a user can leave out."""
        stem = self.name.split()[0]
        return word in (self.suite, self.name, self.full_name, stem, f"{self.suite}.{stem}")


@dataclass(frozen=True)
class GuestTest(Test):
    needs: frozenset[str]
    varies: Varies


@dataclass(frozen=True)
class HostTest(Test):
    level: Level
    tags: frozenset[str]


@functools.cache
def guest_tests() -> list[GuestTest]:
    tests = []
    for path in sorted(TESTING.glob("guest/test_*.c")):
        for line in re.findall(r"^TEST\(.*", path.read_text(), re.MULTILINE):
            match = re.fullmatch(r"TEST\((\w+), (\w+), ([\w |]+), (NEITHER|KERNEL|FAMILY|BOTH)\)",
                                 line)
            if not match:
                raise PlanError(f"{path}: write TEST(suite, name, NEEDS, VARIES) on one line")
            needs = frozenset(match[3].split(" | ")) - {"ANY"}
            tests.append(GuestTest(match[1], match[2], needs, Varies[match[4]]))
    return tests


@functools.cache
def host_tests() -> list[HostTest]:
    """The tags are those of bats. The last one that names a level gives the test's level."""
    tests = []
    for path in sorted(TESTING.glob("host/*.bats")):
        tags: dict[str, list[str]] = {"file": [], "test": []}
        for line in path.read_text().splitlines():
            if match := re.fullmatch(r"# bats (file|test)_tags=(.*)", line):
                tags[match[1]] = match[2].split(",")
            elif match := re.match(r'@test "(.*?)" \{', line):
                words = tags["file"] + tags["test"]
                levels = [level for word in words if (level := Level.__members__.get(word.upper()))
                          is not None]
                tests.append(HostTest(path.stem, match[1], (levels or [Level.CHECK])[-1],
                                      frozenset(words)))
                tags["test"] = []
    return tests


def all_tests() -> list[Test]:
    return [*guest_tests(), *host_tests()]


def find(words: list[str]) -> list[Test]:
    """The tests that the words name. A suite's name wins over a test's."""
    found: list[Test] = []
    for word in words:
        named = [test for test in all_tests() if test.suite == word]
        named = named or [test for test in all_tests() if test.is_called(word)]
        if not named:
            names = {name for test in all_tests()
                     for name in (test.suite, test.name, test.full_name)}
            near = "".join(f" the nearest is '{name}';"
                           for name in difflib.get_close_matches(word, names, 1))
            raise PlanError(f"no test, suite or job is called '{word}';{near} see --list")
        found += [test for test in named if test not in found]
    return found
